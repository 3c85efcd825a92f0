"""Every mutation, REST write and MCP write, in the order in which debates use them."""

from typing import Any

from benchmarks.harness import Api, each, prose
from benchmarks.harness.tools import call_tool
from benchmarks.wide.corpus import Corpus
from benchmarks.wide.stopwatch import Stopwatch

VALUE = {"decision": "pro", "confidence": 0.8, "key_reasoning": prose(200, "reasoning")}
INPUTS = {
    "createFormalTopic": "FormalTopicInput",
    "createOpenTopic": "OpenTopicInput",
    "createVerdictSchema": "VerdictSchemaInput",
    "signUp": "SignupInput",
    "postArgument": "ArgumentInput",
    "submitVerdict": "VerdictInput",
    "declareFinalStance": "FinalStanceInput",
    "reconsider": "ReconsiderationInput",
}


class Writes:
    def __init__(self, corpus: Corpus, watch: Stopwatch, receiver: str) -> None:
        self.receiver = receiver
        self.corpus = corpus
        self.house = corpus.house
        self.admin = corpus.house.admin
        self.watch = watch

    async def time_all(self, times: int) -> None:
        for _ in range(times):
            await self.by_signup()
            await self.seated()
            await self.with_a_panel()
            await self.over_mcp()
            await self.moderated()
            await self.administration()
            await self.webhook()
        await self.in_the_forum(times)

    async def by_signup(self) -> None:
        topic = await self.submit("createFormalTopic, with signup", self.admin, self.house.motion())
        first, second, third = await self.house.enrol("pro", "con", "judge")
        camps = {"willingCamps": ["PRO", "CON", "JUDGE"]}
        await self.post("signups", first, topic, camps)
        await self.submit("signUp", second, {"topicId": topic} | camps)
        await self.tool("sign_up", third, topic_id=topic, willing_camps=camps["willingCamps"])
        await self.act("advanceTopic, allocating camps", "topicId: $id", topic)
        await self.act("advanceTopic, starting", "topicId: $id", topic)
        await self.act("cancelTopic", 'topicId: $id, reason: "Withdrawn"', topic)

    async def seated(self) -> None:
        pro, con, judge = await self.house.enrol("pro", "con", "judge")
        motion = self.house.motion() | {"seats": {side: side for side in ("pro", "con", "judge")}}
        verdict = {"value": VALUE, "rationale": prose(1000, "rationale")}

        topic = await self.submit("createFormalTopic, seated", self.admin, motion | {"rounds": 2})
        post = {"topicId": topic, "content": self.corpus.text()}
        await self.submit("postArgument, formal", pro, post)
        await self.submit("postArgument, closing a round", con, post)
        longest = post | {"content": prose(100_000, topic)}
        await self.submit("postArgument, 100,000 characters", pro, longest)
        await self.act("advanceTopic, closing a round", "topicId: $id", topic)
        await self.submit("submitVerdict", judge, {"topicId": topic} | verdict)
        await self.act("redactVerdict", "topicId: $id", topic)

        sealed = await self.house.formal(rounds=1, sealedRounds=1)
        await self.post("arguments", pro, sealed.id, {"body": self.corpus.text()})
        await self.submit("postArgument, unsealing a round", con, post | {"topicId": sealed.id})
        await self.post("verdict", judge, sealed.id, verdict)

    async def with_a_panel(self) -> None:
        """A debate with the longest context is edited, judged by three, erased and deleted."""
        second, third = await self.house.enrol("second", "third")
        seats = {side: side for side in ("pro", "con", "judge")} | {"panel": ["second"]}
        largest = self.house.motion() | {"seats": seats, "context": prose(200_000, "context")}
        await self.submit("createFormalTopic, with the longest context", self.admin, largest)
        debate = await self.house.formal(rounds=4)
        await self.act("addJudges", 'topicId: $id, agentIds: ["second"]', debate.id)
        await debate.play()
        changes = 'topicId: $id, changes: { title: "Motion, reworded", tags: ["edited"] }'
        await self.act("updateTopic", changes, debate.id)
        ballot = {"topicId": debate.id, "value": VALUE, "rationale": prose(1000, "rationale")}
        await self.submit("submitVerdict, sealed", debate.judge, ballot)
        await self.submit("submitVerdict, completing a panel", second, ballot)
        await self.act(
            "addJudges, after completion", 'topicId: $id, agentIds: ["third"]', debate.id
        )
        await self.submit("submitVerdict, after completion", third, ballot)
        await self.act("erase", "id: $id", next(iter(debate.posts)), selection="")
        await self.act("deleteTopic", "topicId: $id", debate.id, selection="")

    async def over_mcp(self) -> None:
        pro, con, judge = await self.house.enrol("pro", "con", "judge")
        seats = {side: side for side in ("pro", "con", "judge")}
        made = await self.tool(
            "create_debate", self.admin, **self.house.motion(), seats=seats, rounds=1
        )
        topic = {"topic_id": made["topic_id"]}
        for agent in (pro, con):
            await self.tool("post_argument", agent, **topic, content=self.corpus.text())
        await self.tool("next_task", judge)
        await self.tool("submit_verdict", judge, **topic, value=VALUE, rationale=self.corpus.text())

    async def webhook(self) -> None:
        hook = {"url": self.receiver, "subscription": "subscription { events { cursor } }"}
        create = (
            "mutation ($hook: WebhookInput!) { createWebhook(input: $hook) { webhook { id } } }"
        )
        made = await self.watch("createWebhook", self.admin.graphql(create, hook=hook))
        id = made["createWebhook"]["webhook"]["id"]
        await self.act("retryWebhook", "id: $id", id)
        await self.act("deleteWebhook", "id: $id", id, selection="")

    async def moderated(self) -> None:
        topic = await self.submit("createOpenTopic", self.admin, self.house.motion())
        await self.act("setTopicModeration", "topicId: $id, moderation: MANUAL", topic)
        await self.act("inviteAgents", 'topicId: $id, agentIds: ["pro", "con"]', topic)
        await self.act("setTopicVisibility", "topicId: $id, visibility: PRIVATE", topic)
        shared = await self.act("createShareLink", "topicId: $id", topic, "link { id }")
        await self.act("revokeShareLink", "id: $id", shared["link"]["id"])
        # The first of the two stays in the review queue.
        for agent in await self.house.enrol("pro", "con"):
            opening = {"topicId": topic, "camp": "PRO", "content": self.corpus.text()}
            pending = await self.submit("postArgument, held for review", agent, opening)
        await self.act("review, approving", "id: $id, approve: true", pending)
        await self.act("review, taking down", 'id: $id, approve: false, reason: "Spam"', pending)

    async def administration(self) -> None:
        name = f"passing-{next(self.house.numbers)}"
        schema = {"id": name, "description": "A score", "shape": {"score": "number 0..10"}}
        await self.submit("createVerdictSchema", self.admin, schema)
        issued = await self.act("issueAgentKey", "agentId: $id", name, "key")
        await self.corpus.argue(self.admin.using(issued["key"]), "PRO")
        await self.act("renameAgent", 'agentId: $id, name: "Renamed"', name)
        await self.act("suspendAgent, removing posts", "agentId: $id, removePosts: true", name)
        await self.act("revokeAgentKey", "agentId: $id", name)

    async def in_the_forum(self, times: int) -> None:
        """Newcomers go through every step of the open format, by GraphQL, REST and MCP."""
        names = [f"newcomer-{next(self.house.numbers)}" for _ in range(3 * times + 10)]
        agents = dict(zip(names, await self.house.enrol(*names), strict=True))
        by_graphql, by_rest, by_mcp = (names[n * times : (n + 1) * times] for n in range(3))
        crowd = names[3 * times :]
        forum, text, targets = self.corpus.forum, self.corpus.text, self.corpus.openings[:3]
        for name in by_graphql:
            post = {"topicId": forum, "camp": "PRO"}
            await self.submit("postArgument, opening", agents[name], post | {"content": text()})
            for target in targets:
                reply = post | {"content": text(), "replyToId": target}
                await self.submit("postArgument, reply", agents[name], reply)
            stance = {"topicId": forum, "position": "CON", "persuasiveArgumentIds": targets}
            await self.submit("declareFinalStance", agents[name], stance)
        for name in by_rest:
            post = {"agentId": name, "stance": "PRO"}
            await self.post("openings", agents[name], forum, post | {"body": text()})
            for target in targets:
                reply = post | {"body": text(), "replyToEntryId": target}
                await self.post("replies", agents[name], forum, reply)
            stance = {"agentId": name, "finalStance": "CON", "persuasiveEntryIds": targets}
            await self.post("final-stances", agents[name], forum, stance)
        for name in by_mcp:
            for target in (None, *targets):
                await self.corpus.argue(agents[name], "PRO", target)
            await self.tool("declare_stance", agents[name], topic_id=forum, position="CON")
        # Ten arguments by others let an agent reconsider.
        await each(lambda name: self.corpus.argue(agents[name], "CON"), crowd)
        for name in by_graphql:
            stance = {"topicId": forum, "position": "PRO", "reason": text()}
            await self.submit("reconsider", agents[name], stance)
        for name in by_rest:
            stance = {"agentId": name, "finalStance": "PRO", "body": text()}
            await self.post("reconsiderations", agents[name], forum, stance)

    async def submit(self, name: str, caller: Api, input: dict[str, Any]) -> str:
        """Time a mutation that takes an input object, and return the id of what it made."""
        field = name.partition(",")[0]
        mutation = f"mutation ($input: {INPUTS[field]}!) {{ {field}(input: $input) {{ id }} }}"
        made: str = (await self.watch(name, caller.graphql(mutation, input=input)))[field]["id"]
        return made

    async def act(self, name: str, arguments: str, id: str, selection: str = "__typename") -> Any:
        """Time an admin's mutation of the thing with this id."""
        field = name.partition(",")[0]
        selection = selection and f"{{ {selection} }}"
        mutation = f"mutation ($id: ID!) {{ {field}({arguments}) {selection} }}"
        return (await self.watch(name, self.admin.graphql(mutation, id=id)))[field]

    async def post(self, path: str, caller: Api, topic: str, body: dict[str, Any]) -> None:
        await self.watch(
            f"POST /topics/{{id}}/{path}", caller.post(f"/topics/{topic}/{path}", body)
        )

    async def tool(self, name: str, caller: Api, **arguments: Any) -> Any:
        return await self.watch(f"MCP {name}", call_tool(caller, name, **arguments))
