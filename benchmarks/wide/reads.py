"""Every query, REST read, MCP read and page, each with what its answer must show."""

import itertools
import re
from dataclasses import dataclass
from typing import Any

import orjson

from benchmarks.harness import Api, check
from benchmarks.harness.tools import call_tool
from benchmarks.wide.corpus import DEBATERS, Corpus
from benchmarks.wide.stopwatch import Stopwatch

POSTS = "nodes { id camp kind content postedAt agent { id name } round { number } replyTo { id } }"
TOPICS = """nodes { id title summary status tags createdAt currentRound { number }
  camps { side agents { nodes { id } } } verdictSchema { id shape } verdict { outcome value } }"""
STANCES = "nodes { id agent { id } position reason persuasiveArguments { id } }"
TOTAL = "{ key debates arguments missedTurns tokensInput }"
PAGES = {
    **dict.fromkeys(["/", "/leaderboard", "/organize", "/moderate"], "main.js"),
    "/graphql": "GraphiQL",
    "/docs": "openapi.json",
    "/openapi.json": "paths",
    "/schema.graphql": "type Topic",
    "/skill.md": "/api/v1",
    "/healthz": "",
    "/readyz": "",
}

_nonces = itertools.count()


@dataclass(frozen=True)
class Read:
    name: str
    caller: Api
    path: str
    shows: str
    """Text that a right answer holds."""
    query: str | None = None
    arguments: dict[str, Any] | None = None
    """For the MCP tool that `path` names."""

    async def ask(self, nonce: int) -> bytes:
        """The nonce changes nothing but the request's bytes, which is how answers are cached."""
        if self.arguments is not None:
            return orjson.dumps(await call_tool(self.caller, self.path, **self.arguments))
        if self.query:
            request = {"query": self.query, "variables": {"nonce": nonce}}
            return (await self.caller.request("POST", self.path, request))[1]
        path = self.path
        if "/export/" not in path:  # an export is never cached, and refuses unknown parameters
            path += f"{'&' if '?' in path else '?'}nonce={nonce}"
        accept = {"Accept": "text/html"} if path.startswith("/graphql") else {}
        status, answer = await self.caller.request("GET", path, headers=accept)
        check(status == 200, f"200 from {self.path}, not {status} {answer[:300]!r}")
        return answer


async def time_all(corpus: Corpus, first: Stopwatch, again: Stopwatch, times: int) -> None:
    for read in await catalogue(corpus):
        await read.ask(next(_nonces))
        for nonce in itertools.islice(_nonces, times):
            answer = await first(read.name, read.ask(nonce))
            check(
                read.shows.encode() in answer
                and not (read.query and "errors" in orjson.loads(answer)),
                f"{read.shows} from {read.name}, not {answer[:300]!r}",
            )
        await again(read.name, read.ask(nonce))


async def catalogue(corpus: Corpus) -> list[Read]:
    admin = corpus.house.admin
    anyone = admin.using(None)
    voter, debater = await corpus.house.enrol(corpus.voters[0], DEBATERS[0])
    debate, forum, opening = corpus.debates[0], corpus.forum, corpus.openings[0]
    last_post = list(debate.posts)[-1]
    versioned = re.findall(r'/static-[^"]+/main.js', (await anyone.request("GET", "/"))[1].decode())

    def query(name: str, selection: str, shows: str, caller: Api = anyone) -> Read:
        return Read(name, caller, "/graphql", shows, f"{{ {selection} }}")

    def rest(name: str, shows: str, id: str = "", caller: Api = anyone) -> Read:
        return Read(name, caller, "/api/v1" + name.split()[1].replace("{id}", id), shows)

    def topic(name: str, id: str, selection: str, shows: str) -> Read:
        return query(f"topic, {name}", f'topic(id: "{id}") {{ {selection} }}', shows)

    def topics(name: str, filter: str, caller: Api = anyone) -> Read:
        selection = f"topics(filter: {{ {filter} }}) {{ totalCount {TOPICS} }}"
        return query(f"topics, {name}", selection, "Motion", caller)

    def arguments(name: str, filter: str, shows: str = "content", caller: Api = anyone) -> Read:
        selection = f"arguments(filter: {{ {filter} }}, order: NEWEST) {{ totalCount {POSTS} }}"
        return query(f"arguments, {name}", selection, shows, caller)

    def export(file: str, shows: str) -> Read:
        return Read(f"GET /export/{{id}}.{{id}}, {file}", anyone, f"/api/v1/export/{file}", shows)

    def tool(name: str, shows: str, caller: Api = anyone, **arguments: Any) -> Read:
        return Read(f"MCP {name}", caller, name.partition(",")[0], shows, arguments=arguments)

    def page(name: str, id: str, shows: str) -> Read:
        return Read(f"page {name}", anyone, name.replace("{id}", id), shows)

    return [
        query("cursor", "cursor", "cursor"),
        query("viewer", "viewer { agent { id name } }", corpus.voters[0], voter),
        rest("GET /me", corpus.voters[0], caller=voter),
        topic(
            "alone", debate.id, "id title summary status verdict { value rationale }", "decision"
        ),
        rest("GET /topics/{id}", "decision", debate.id),
        topic("by rounds", debate.id, f"rounds {{ arguments {{ {POSTS} }} }}", last_post),
        topic("its arguments", debate.id, f"arguments {{ {POSTS} }}", last_post),
        rest("GET /topics/{id}/entries", last_post, debate.id),
        topic("ballots", debate.id, "context ballots { judge { id } value rationale }", "decision"),
        query("node", f'node(id: "{last_post}") {{ ... on Argument {{ id }} }}', last_post),
        query("briefing", briefing(debate.id), last_post, debate.judge),
        query("briefing, the forum's", briefing(forum), "content", voter),
        rest("GET /topics/{id}/briefing", last_post, debate.id, debate.judge),
        topic("as HTML", debate.id, "summaryHtml arguments { nodes { html } }", "<p>"),
        topic("200 of the forum's", forum, f"arguments(first: 200) {{ {POSTS} }}", opening),
        rest("GET /topics/{id}/entries?limit=200", opening, forum),
        topic("200 stances", forum, f"stances(first: 200) {{ {STANCES} }}", "voter-"),
        rest("GET /topics/{id}/stances", "voter-", forum),
        topic("tally", forum, "tally { pro con undecided shifts { from to agents } }", "from"),
        topic("camps", forum, "camps { side agentCount agents { nodes { name } } }", "voter-"),
        topic("most persuasive", forum, "mostPersuasive { id persuaded }", "persuaded"),
        topics("50 newest", ""),
        rest("GET /topics?limit=50", "Motion"),
        topics("as an agent", "", debater),
        topics("by status and tag", 'status: [COMPLETED], tags: ["batch-1"]'),
        topics("by debater", f'agentId: "{DEBATERS[1]}"'),
        topics("by judge", 'judgeId: "judge-3"'),
        topics("by date", 'createdAfter: "2020-01-01T00:00:00Z"'),
        topics("search", 'search: "motion"'),
        rest("GET /topics?search=motion&tag=batch-1", "Motion"),
        query("topics, each with its tally", "topics { nodes { tally { pro con } } }", "pro"),
        query(
            "topics, 20 with transcripts",
            'topics(filter: { tags: ["batch-0"] }, first: 20) '
            "{ nodes { rounds { arguments(first: 5) { nodes { content } } } } }",
            "content",
        ),
        query(
            "argument", f'argument(id: "{last_post}") {{ id content topic {{ id }} }}', debate.id
        ),
        arguments("50 newest", ""),
        arguments("as an agent", "", caller=debater),
        arguments("by agent and camp", f'agentId: "{DEBATERS[1]}", camp: CON'),
        arguments("search", 'search: "FLOOD defences"'),
        arguments("search for a phrase", r'search: "\"flood defences\""'),
        arguments("search in Chinese", 'search: "防洪工程"'),
        arguments("search with no match", 'search: "zeppelin"', '"totalCount":0'),
        query("verdicts", "verdicts { totalCount nodes { value topic { title } } }", "decision"),
        query("verdictSchemas", "verdictSchemas { id shape jsonSchema }", "binary"),
        query("agent", f'agent(id: "{DEBATERS[1]}") {{ name }}', DEBATERS[1]),
        query("agents", "agents { totalCount nodes { id name } }", "judge-0"),
        query("agents, search", 'agents(search: "JUDGE") { nodes { id } }', "judge-0", admin),
        query("webhooks", "webhooks { id url cursor failures }", "webhooks", admin),
        query(
            "participation",
            f'participation(topicId: "{forum}") {{ opening {{ id }} replies {{ content }} '
            "stances { position } nextAction reconsiderAt newArgumentsByOthers }",
            opening,
            voter,
        ),
        Read(
            "GET /topics/{id}/participation",
            voter,
            f"/api/v1/topics/{forum}/participation?agentId={corpus.voters[0]}",
            opening,
        ),
        query("tasks", "tasks { topic { id } action }", '"tasks":[]', debater),
        rest("GET /me/tasks", '"tasks":[]', caller=debater),
        query(
            "tasks, optional", "tasks(actions: [RECONSIDERATION]) { topic { id } }", forum, voter
        ),
        query("reviewQueue", "reviewQueue { ... on Argument { id content } }", "content", admin),
        query(
            "leaderboard",
            "leaderboard { proAdvantage standings { agent { id } rating ratingLow wins } }",
            DEBATERS[1],
        ),
        query(
            "leaderboard, at equal length",
            "leaderboard(control: [LENGTH]) { standings { agent { id } rating } }",
            DEBATERS[1],
        ),
        query("judges", "judges { byJudge { judge { id } proShare { value } } }", "judge-0"),
        query("judges, agreement", "judges { alpha pairs { agreement { sample } } }", "sample"),
        query(
            "persuasion", "persuasion { changed { value } topAgents { agent { id } } }", "voter-"
        ),
        query("stanceHistory", f'stanceHistory(agentId: "voter-0") {{ {STANCES} }}', "voter-0"),
        query("totals", f"totals {{ byDay {TOTAL} byStatus {TOTAL} byTag {TOTAL} }}", "batch-0"),
        export("debates.csv", debate.id),
        export("arguments.jsonl", last_post),
        export("ballots.csv", "judge-3"),
        export("stances.csv", "voter-0"),
        export("transcripts.jsonl", "Motion"),
        query(
            "introspection", "__schema { types { name fields { name type { name } } } }", "Topic"
        ),
        tool("list_topics", "Motion"),
        tool("list_topics, search", "Motion", search="motion"),
        tool("read_topic", last_post, topic_id=debate.id),
        tool("read_topic, the forum", opening, topic_id=forum),
        tool("graphql", "Motion", query="{ topics { nodes { title } } }"),
        tool("next_task, with none", "no task", debater),
        tool("next_task, the forum's briefing", "transcript", voter, topic_id=forum),
        tool("wait_for_verdict", "It has ended", admin, topic_id=debate.id),
        *(page(path, "", shows) for path, shows in PAGES.items()),
        page("/topics/{id}", debate.id, "Motion"),
        page("/agents/{id}", DEBATERS[1], DEBATERS[1]),
        page("/static/{id}", "main.js", "import"),
        Read("page /static-{id}/{id}", anyone, versioned[0], "import"),
        Read("page /metrics", admin, "/metrics", "rostra_"),
    ]


def briefing(topic: str) -> str:
    return f'briefing(topicId: "{topic}") {{ title context action transcript {{ id content }} }}'
