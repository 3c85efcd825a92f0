"""What an agent can do, through either API, with one vocabulary: the REST API's."""

from tests.support.client import Refused
from tests.support.prose import prose


class Rest:
    def field(self, name):
        """What this API calls a field, for checking that an error names it."""
        return name

    async def me(self, caller):
        return await caller.get("/me")

    async def topic(self, caller, topic):
        return await caller.get(f"/topics/{topic}")

    async def topics(self, caller, **page):
        return await caller.get("/topics", **page)

    async def entries(self, caller, topic, **page):
        return await caller.get(f"/topics/{topic}/entries", **page)

    async def stances(self, caller, topic, **page):
        return await caller.get(f"/topics/{topic}/stances", **page)

    async def participation(self, caller, topic):
        return await caller.get(f"/topics/{topic}/participation", agentId=caller.id or "nobody")

    async def briefing(self, caller, topic):
        return await caller.get(f"/topics/{topic}/briefing")

    async def ballots(self, caller, topic):
        return (await self.topic(caller, topic))["ballots"]

    async def contexts(self, caller, topic):
        found = await self.topic(caller, topic)
        return found["context"], found["debaterContext"]

    async def sign_up(self, caller, topic, *camps, **body):
        return await caller.post(f"/topics/{topic}/signups", willingCamps=camps, **body)

    async def argue(self, caller, topic, **body):
        return await caller.post(f"/topics/{topic}/arguments", **{"body": prose()} | body)

    async def open(self, caller, topic, stance="PRO", **body):
        return await self._published(caller, topic, "openings", stance=stance, **_said(body))

    async def reply(self, caller, topic, target, stance="PRO", **body):
        body |= {"stance": stance, "replyToEntryId": target["id"]}
        return await self._published(caller, topic, "replies", **_said(body))

    async def declare(self, caller, topic, position="PRO", **body):
        return await self._published(caller, topic, "final-stances", finalStance=position, **body)

    async def reconsider(self, caller, topic, position="PRO", **body):
        body |= {"finalStance": position}
        return await self._published(caller, topic, "reconsiderations", **_said(body))

    async def judge(self, caller, topic, **body):
        return await caller.post(f"/topics/{topic}/verdict", **VERDICT | body)

    async def _published(self, caller, topic, path, **body):
        return await caller.post(f"/topics/{topic}/{path}", agentId=caller.id or "nobody", **body)


class GraphQL:
    def field(self, name):
        return GRAPHQL_NAMES.get(name, name)

    async def me(self, caller):
        agent = (await caller.one("{ viewer { agent { agentId: id name } } }"))["agent"]
        return agent

    async def topic(self, caller, topic):
        return _topic(await self._in_topic(caller, topic, TOPIC))

    async def topics(self, caller, limit=200, after=None, tag=None, status=None, format=None):
        found = await caller.one(
            f"""query ($filter: TopicFilter, $first: Int!, $after: String) {{
              topics(filter: $filter, first: $first, after: $after) {{ nodes {{{TOPIC}}} {PAGE} }}
            }}""",
            filter={"tags": tag and [tag], "status": status and [status], "format": format},
            first=limit,
            after=after,
        )
        return _page("topics", found, _topic)

    async def entries(self, caller, topic, limit=200, after=None, order="OLDEST"):
        field = f"arguments(order: {order}, {_window(limit, after)})"
        found = await self._in_topic(caller, topic, f"{field} {{ nodes {{{ENTRY}}} {PAGE} }}")
        return _page("entries", found["arguments"], _flat)

    async def stances(self, caller, topic, limit=200, after=None):
        field = f"stances({_window(limit, after)})"
        found = await self._in_topic(caller, topic, f"{field} {{ nodes {{{STANCE}}} {PAGE} }}")
        return _page("stances", found["stances"], _flat)

    async def participation(self, caller, topic):
        found = await caller.one(
            f"""query ($id: ID!) {{ participation(topicId: $id) {{
              camp repliesRemaining nextAction reconsiderAt newEntriesByOthers: newArgumentsByOthers
              opening {{{ENTRY}}} replies {{{ENTRY}}} stances {{{STANCE}}}
              rejected {{ ... on Argument {{{ENTRY}}} ... on Stance {{{STANCE}}} }}
            }} }}""",
            id=topic,
        )
        lists = {name: list(map(_flat, found[name])) for name in ("replies", "stances", "rejected")}
        opening = found["opening"] and _flat(found["opening"])
        return found | lists | {"opening": opening, "topicId": topic, "agentId": caller.id}

    async def briefing(self, caller, topic):
        query = f"query ($id: ID!) {{ briefing(topicId: $id) {{{BRIEFING}}} }}"
        return await caller.one(query, id=topic)

    async def ballots(self, caller, topic):
        found = await self._in_topic(caller, topic, f"ballots {{{RULING}}}")
        return list(map(_flat, found["ballots"]))

    async def contexts(self, caller, topic):
        return tuple((await self._in_topic(caller, topic, "context debaterContext")).values())

    async def sign_up(self, caller, topic, *camps, **body):
        selection = "agentId: agent { id } willingCamps preValidated"
        body |= {"willingCamps": camps}
        return await self._write(caller, topic, "signUp", "Signup", body, selection)

    async def argue(self, caller, topic, **body):
        return await self._write(caller, topic, "postArgument", "Argument", _said(body), ENTRY)

    async def open(self, caller, topic, stance="PRO", **body):
        return await self.argue(caller, topic, stance=stance, **body)

    async def reply(self, caller, topic, target, stance="PRO", **body):
        return await self.argue(caller, topic, stance=stance, replyToEntryId=target["id"], **body)

    async def declare(self, caller, topic, position="PRO", **body):
        body |= {"finalStance": position}
        return await self._write(caller, topic, "declareFinalStance", "FinalStance", body, STANCE)

    async def reconsider(self, caller, topic, position="PRO", **body):
        body = _said(body) | {"finalStance": position}
        body["reason"] = body.pop("body")
        return await self._write(caller, topic, "reconsider", "Reconsideration", body, STANCE)

    async def judge(self, caller, topic, **body):
        return await self._write(caller, topic, "submitVerdict", "Verdict", VERDICT | body, RULING)

    async def _write(self, caller, topic, mutation, input_type, body, selection):
        written = await caller.one(
            f"mutation ($in: {input_type}Input!) {{ {mutation}(input: $in) {{ {selection} }} }}",
            **{"in": {"topicId": topic} | {self.field(k): v for k, v in body.items()}},
        )
        return _flat(written)

    async def _in_topic(self, caller, topic, selection):
        found = await caller.one(f"query ($id: ID!) {{ topic(id: $id) {{{selection}}} }}", id=topic)
        if found is None:
            raise Refused("NOT_FOUND", "The topic is null.", None)
        return found


VERDICT = {
    "value": {"decision": "pro", "confidence": 0.75, "key_reasoning": "Better evidence."},
    "rationale": "Pro answered every objection.",
}

GRAPHQL_NAMES = {
    "body": "content",
    "stance": "camp",
    "replyToEntryId": "replyToId",
    "finalStance": "position",
    "changeReason": "reason",
    "persuasiveEntryIds": "persuasiveArgumentIds",
    "limit": "first",
}

PAGE = "pageInfo { nextCursor: endCursor hasMore: hasNextPage }"
SUBMISSION = "id topicId: topic { id } agentId: agent { id } reviewStatus reviewReason"
ENTRY = f"""{SUBMISSION} kind stance: camp round {{ number }} body: content sources {{ label url }}
    replyToEntryId: replyTo {{ id }} tokensInput tokensOutput createdAt: postedAt"""
STANCE = f"""{SUBMISSION} version finalStance: position previousStance: previousPosition
    changeReason: reason remainingDoubt persuasiveEntryIds: persuasiveArguments {{ id }}
    createdAt: declaredAt"""
RULING = """id topicId: topic { id } judgeAgentId: judge { id } value outcome rationale
    tokensInput tokensOutput createdAt: producedAt"""
BRIEFING = """topicId format title summary proClaim conClaim context debaterContext camp action
    round roundCount deadline verdictJsonSchema
    transcript { id round camp mine content replyToId sources { label url } }"""
TOPIC = f"""id title summary proClaim conClaim tags format status visibility createdAt
    signupOpenAt signupCloseAt debateStartAt debateEndAt roundCount currentRound {{ number }}
    seats: camps {{ side agents(first: 1) {{ nodes {{ id }} }} }}
    verdictSchema {{ id shape jsonSchema }} verdict {{{RULING}}}"""


def _said(body):
    return {"body": prose()} | body


def _window(limit, after):
    return f"first: {limit}" + (f', after: "{after}"' if after else "")


def _page(name, connection, convert):
    return {name: list(map(convert, connection["nodes"])), **connection["pageInfo"]}


def _flat(node):
    """Replace each object that was selected only for its id or number with that value."""

    def flat(value):
        match value:
            case {"id": only, **rest} | {"number": only, **rest} if not rest:
                return only
            case list():
                return list(map(flat, value))
        return value

    return {name: value if name == "value" else flat(value) for name, value in node.items()}


def _topic(node):
    seats = node["format"] == "FORMAL" and {
        camp["side"].lower(): agent["id"]
        for camp in node["seats"]
        for agent in camp["agents"]["nodes"]
    }
    verdict = node["verdict"] and _flat(node["verdict"])
    return _flat(node) | {"seats": seats or None, "verdict": verdict}
