"""A run's state. It is all in the gateway: in its topics, and in their metadata."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass, field

from rostra.client.agents import Agent
from rostra.client.errors import Refused, Stopped
from rostra.client.graphql import Client, Json
from rostra.runner import schedule
from rostra.runner.plans import Plan
from rostra.runner.schedule import Debate
from rostra.runner.spending import Usage

REPLACED = "A model's settings were corrected, so this debate is held again."

TOPICS = """
query ($tag: String!, $after: String) {
  topics(filter: {tags: [$tag]}, first: 500, after: $after) {
    nodes {
      id externalId status cancelledReason metadata
      camps { side agents(first: 25) { nodes { id } } }
      ballots { judge { id } }
    }
    pageInfo { hasNextPage endCursor }
  }
}
"""
PUBLISHED_TOKENS = """
query ($tag: String!) {
  totals(filter: {tags: [$tag]}) { byAgent(first: 1000) { key tokensInput tokensOutput } }
}
"""
OWN_POSTS = """
query ($id: ID!) {
  participation(topicId: $id) {
    opening { reviewStatus tokensInput tokensOutput }
    replies { reviewStatus tokensInput tokensOutput }
    ballot { tokensInput tokensOutput }
  }
}
"""
STATE = "query ($id: ID!) { topic(id: $id) { status ballots { judge { id } } } }"
CREATE = "mutation ($input: FormalTopicInput!) { createFormalTopic(input: $input) { id } }"
SAVE = """
mutation ($id: ID!, $metadata: JSON) {
  updateTopic(topicId: $id, changes: {metadata: $metadata}) { id }
}
"""
ADD_JUDGES = """
mutation ($id: ID!, $judges: [ID!]!, $metadata: JSON) {
  addJudges(topicId: $id, agentIds: $judges) { id }
  updateTopic(topicId: $id, changes: {metadata: $metadata}) { id }
}
"""
CANCEL = "mutation ($id: ID!, $why: String!) { cancelTopic(topicId: $id, reason: $why) { id } }"


@dataclass(slots=True)
class Record:
    """One debate's topic."""

    id: str
    terms: Json
    debaters: list[str]
    judges: list[str]
    status: str = "DEBATING"
    ruled: list[str] = field(default_factory=list)
    unposted: dict[str, Usage] = field(default_factory=dict)
    """By agent, the tokens of turns that failed, which no post reports."""
    has_failed: bool = False

    def metadata(self) -> Json:
        unposted = {agent: astuple(usage) for agent, usage in self.unposted.items()}
        return {"terms": self.terms, "unposted": unposted, "failed": self.has_failed}


class Records:
    def __init__(self, client: Client, key: str, plan: Plan) -> None:
        self._client, self._key, self._plan = client, key, plan
        self._judges = [plan.judge_id(table) for table in plan.judges]
        self._replaced: defaultdict[str, list[Record]] = defaultdict(list)
        self.held: dict[str, Record] = {}
        """By the key of their debate."""

    async def load(self) -> None:
        prefix = f"{self._plan.name}/"
        async for topic in self._client.nodes(self._key, TOPICS, tag=self._plan.name):
            if (topic["externalId"] or "").startswith(prefix) and (record := _record(topic)):
                key = topic["externalId"].removeprefix(prefix).partition("/")[0]
                if topic["cancelledReason"] == REPLACED:
                    self._replaced[key].append(record)
                else:
                    self.held[key] = record

    def is_finished(self, debate: Debate) -> bool:
        record = self.held.get(debate.key)
        if record is None or record.status == "DEBATING":
            return False
        return record.status == "CANCELLED" or not self.awaited_judges(record)

    def awaited_judges(self, record: Record) -> list[str]:
        return [judge for judge in self._judges if judge not in record.ruled]

    async def require_finished(self, record: Record) -> None:
        topic = await self._client.call(self._key, STATE, id=record.id)
        if topic is None or topic["status"] == "CANCELLED":
            raise Refused("CONFLICT", "The debate was cancelled or deleted.")
        record.ruled = [ballot["judge"]["id"] for ballot in topic["ballots"]]
        if self.awaited_judges(record):
            raise Refused("CONFLICT", "An agent was given no turn. It may have been suspended.")

    async def published_usage(self) -> dict[str, Usage]:
        totals = await self._client.call(self._key, PUBLISHED_TOKENS, tag=self._plan.name)
        ours = (each for each in totals["byAgent"] if each["key"].startswith(f"{self._plan.name}/"))
        return {each["key"]: _usage([each]) for each in ours}

    def unposted_usage(self) -> Iterable[tuple[str, Usage]]:
        replaced = (record for records in self._replaced.values() for record in records)
        for record in (*self.held.values(), *replaced):
            yield from record.unposted.items()

    async def sealed_usage(self, record: Record, agent: Agent) -> Usage:
        """What is sealed is in no total, and only its author can read it."""
        own = await self._client.call(agent.key, OWN_POSTS, id=record.id)
        posts = filter(None, [own["opening"], *own["replies"]])
        sealed = [post for post in posts if post["reviewStatus"] == "SEALED"]
        return _usage(filter(None, [*sealed, own["ballot"]]))

    async def outdated(self, debates: Iterable[Debate]) -> list[Debate]:
        """Refuses changed terms, except those of a model that has never had a word published.

        Such a change corrects a mistake, such as a misspelt name. Its debates are held again.
        """
        plan = self._plan
        spoken = {agent for agent, usage in (await self.published_usage()).items() if usage.total}
        for finished in (each for each in self.held.values() if each.ruled):
            spoken.update(finished.debaters, finished.ruled)
        heard = {table for agent, table in plan.agents.items() if agent in spoken}
        unheard = tuple(f"models.{table}." for table in plan.models if table not in heard)
        outdated = []
        for debate in debates:
            record = self.held.get(debate.key)
            if record is None or record.status == "CANCELLED":
                continue
            changes = _changes(record.terms, schedule.terms(plan, debate))
            gone = [judge for judge in record.judges if judge not in self._judges]
            binding = [text for name, text in changes.items() if not name.startswith(unheard)]
            binding += [f"judges no longer has {judge}" for judge in gone if judge in spoken]
            if binding:
                raise Stopped(
                    f"The plan changes the terms of debates already held: {'; '.join(binding)} "
                    f"(as in {debate}). Undo that, or give the plan a new name."
                )
            if (changes or gone) and record.status == "DEBATING":
                outdated.append(debate)
        return outdated

    async def replace(self, debate: Debate) -> None:
        record = self.held.pop(debate.key)
        await self._client.write(self._key, CANCEL, id=record.id, why=REPLACED)
        self._replaced[debate.key].append(record)

    async def open(self, debate: Debate) -> Record:
        """The debate's topic, created if it is new, with every judge of the plan seated."""
        record = self.held.get(debate.key)
        if record is None:
            record = self.held[debate.key] = await self._create(debate)
        elif new := [judge for judge in self._judges if judge not in record.judges]:
            record.terms = schedule.terms(self._plan, debate)
            variables = {"id": record.id, "judges": new, "metadata": record.metadata()}
            await self._client.request(self._key, ADD_JUDGES, variables)
            record.judges += new
        return record

    async def add_unposted(self, record: Record, agent_id: str, usage: Usage) -> None:
        record.unposted[agent_id] = record.unposted.get(agent_id, Usage()) + usage
        await self._save(record)

    async def note_failure(self, debate: Debate) -> None:
        record = self.held.get(debate.key)
        if record and not record.has_failed:
            record.has_failed = True
            with suppress(Refused):  # the failure may be that its topic is gone
                await self._save(record)

    async def _save(self, record: Record) -> None:
        await self._client.call(self._key, SAVE, id=record.id, metadata=record.metadata())

    async def _create(self, debate: Debate) -> Record:
        plan, motion = self._plan, debate.motion
        pro, con = map(plan.debater_id, (debate.pro, debate.con))
        record = Record("", schedule.terms(plan, debate), [pro, con], [*self._judges])
        attempt = len(self._replaced.get(debate.key, ()))
        input = {
            "externalId": f"{plan.name}/{debate.key}/{attempt}",
            "title": motion.title,
            "summary": motion.summary or motion.title,
            "proClaim": motion.pro_claim,
            "conClaim": motion.con_claim,
            "context": motion.context,
            "debaterContext": motion.debater_context,
            "expectedOutcome": motion.expected and motion.expected.upper(),
            "tags": [plan.name],
            "metadata": record.metadata(),
            "visibility": "PUBLIC" if plan.public else "PRIVATE",
            "rounds": plan.rounds,
            "sealedRounds": plan.sealed_rounds,
            "speakingOrder": plan.speaking_order.upper(),
            "seats": {"pro": pro, "con": con, "judge": self._judges[0], "panel": self._judges[1:]},
        }
        record.id = (await self._client.call(self._key, CREATE, input=input))["id"]
        return record


def _record(topic: Json) -> Record | None:
    """None for a topic that shares the run's name but was not made by a run."""
    metadata = topic["metadata"]
    if not (isinstance(metadata, dict) and metadata.keys() >= {"terms", "unposted"}):
        return None
    seated = {c["side"]: [agent["id"] for agent in c["agents"]["nodes"]] for c in topic["camps"]}
    return Record(
        id=topic["id"],
        terms=metadata["terms"],
        debaters=seated["PRO"] + seated["CON"],
        judges=seated["JUDGE"],
        status=topic["status"],
        ruled=[ballot["judge"]["id"] for ballot in topic["ballots"]],
        unposted={agent: Usage(*tokens) for agent, tokens in metadata["unposted"].items()},
        has_failed=bool(metadata.get("failed")),
    )


def _changes(held: Json, planned: Json) -> dict[str, str]:
    """A model that is on only one side has joined or left the panel, which is not its change."""
    changes = {}
    for name in held | planned:
        before, after = held.get(name), planned.get(name)
        if before == after or (name.startswith("models.") and None in (before, after)):
            continue
        if isinstance(before, dict) or isinstance(after, dict):
            changes[name] = f"{name} differs"
        else:
            changes[name] = f"{name} was {json.dumps(before)} and is now {json.dumps(after)}"
    return changes


def _usage(items: Iterable[Json]) -> Usage:
    return sum((Usage(int(i["tokensInput"]), int(i["tokensOutput"])) for i in items), Usage())
