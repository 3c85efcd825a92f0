"""Who may do what. Outsiders cannot tell that a private topic is there."""

from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests.support import Refused, refused, staff
from tests.support.apis import GraphQL
from tests.support.scenes import finish_replies
from tests.support.staff import ids

graphql = GraphQL()

CALLERS = ["anyone", "bad_key", "stranger", "link", "member"]
CALLERS += ["read", "organize", "moderate", "admin", "confined", "creator"]
CODES = {
    "ok": "ok",
    "401": "UNAUTHENTICATED",
    "403": "FORBIDDEN",
    "404": "NOT_FOUND",
    "409": "CONFLICT",
}

# What each caller gets from a private open topic. The member has an opening in it and no more,
# so its 409s show that it was let through to the rules.
# The last two are confined keys, of which the second created the topic.
#             anyone bad key stranger link member read organize moderate admin confined creator
READ = "      404    401     404      ok   ok     ok   ok       ok       ok    404      ok"
SPEAK = "     401    401     404      403  ok     403  403      403      403   404      403"
TOO_SOON = "  401    401     404      403  409    403  403      403      403   404      403"
NO_SEAT = "   401    401     404      403  403    403  403      403      403   404      403"
ORGANIZE = "  401    401     404      403  403    403  ok       403      ok    404      ok"
NO_STEP = "   401    401     404      403  403    403  409      403      409   404      409"
MODERATE = "  401    401     404      403  403    403  403      ok       ok    404      403"
NO_VERDICT = "401    401     404      403  403    403  403      409      409   404      403"
# Operations that name no topic.
UNSHARE = "   401    401     403      403  403    403  ok       403      ok    404      ok"
ARRANGE = "   401    401     403      403  403    403  ok       403      ok    ok       ok"
SYSTEM = "    401    401     403      403  403    ok   ok       ok       ok    ok       ok"
OVERSEE = "   401    401     403      403  403    403  403      ok       ok    403      403"
KEYS = "      401    401     403      403  403    403  403      403      ok    403      403"

AGENT_OPERATIONS = {
    "topic": (READ, lambda api, c, s: api.topic(c, s.topic)),
    "entries": (READ, lambda api, c, s: api.entries(c, s.topic)),
    "stances": (READ, lambda api, c, s: api.stances(c, s.topic)),
    "participation": (SPEAK, lambda api, c, s: api.participation(c, s.topic)),
    "ballots": (READ, lambda api, c, s: api.ballots(c, s.topic)),
    "briefing": (SPEAK, lambda api, c, s: api.briefing(c, s.topic)),
    "reply": (SPEAK, lambda api, c, s: api.reply(c, s.topic, s.entry)),
    "open": (TOO_SOON, lambda api, c, s: api.open(c, s.topic)),
    "sign_up": (TOO_SOON, lambda api, c, s: api.sign_up(c, s.topic, "PRO")),
    "declare": (TOO_SOON, lambda api, c, s: api.declare(c, s.topic)),
    "reconsider": (TOO_SOON, lambda api, c, s: api.reconsider(c, s.topic)),
    "judge": (NO_SEAT, lambda api, c, s: api.judge(c, s.topic)),
}


async def follow(caller, scene):
    query = "subscription ($t: ID, $a: String) { argumentPosted(topicId: $t, after: $a) { id } }"
    async with caller.subscribe(query, t=scene.topic, a=scene.cursor) as feed:
        return await feed.next()


async def read_argument(caller, scene):
    if await staff.read_argument(caller, scene.entry) is None:
        raise Refused("NOT_FOUND", "The argument is null.", None)


async def read_node(caller, scene):
    if await staff.node(caller, scene.entry["id"]) is None:
        raise Refused("NOT_FOUND", "The node is null.", None)


def create(kind):
    mutation = f'mutation {{ create{kind}Topic(input: {{title: "A", summary: "B"}}) {{ id }} }}'
    return lambda c, _: c.one(mutation)


def issue_key(caller, _):
    return caller.one(f'mutation {{ issueAgentKey(agentId: "{uuid4()}") {{ key }} }}')


GRAPHQL_OPERATIONS = {
    "argument": (READ, read_argument),
    "subscribe": (READ, follow),
    "advance": (NO_STEP, lambda c, s: staff.advance(c, s.topic)),
    "cancel": (ORGANIZE, lambda c, s: staff.cancel(c, s.topic)),
    "node": (READ, read_node),
    "update": (ORGANIZE, lambda c, s: staff.update(c, s.topic, title="Mended")),
    "delete": (ORGANIZE, lambda c, s: staff.delete(c, s.topic)),
    "add_judges": (NO_STEP, lambda c, s: staff.add_judges(c, s.topic, s.author)),
    "erase": (MODERATE, lambda c, s: staff.erase(c, s.entry)),
    "rename": (OVERSEE, lambda c, s: staff.rename(c, s.author, "Renamed")),
    "publish": (ORGANIZE, lambda c, s: staff.set_visibility(c, s.topic, "PUBLIC")),
    "invite": (ORGANIZE, lambda c, s: staff.invite(c, s.topic, s.author)),
    "share": (ORGANIZE, lambda c, s: staff.share(c, s.topic)),
    "unshare": (UNSHARE, lambda c, s: staff.unshare(c, s.link)),
    "set_moderation": (ORGANIZE, lambda c, s: staff.set_moderation(c, s.topic, "MANUAL")),
    "take_down": (MODERATE, lambda c, s: staff.reject(c, s.entry)),
    "redact": (NO_VERDICT, lambda c, s: staff.redact(c, s.topic)),
    "create_formal": (ARRANGE, create("Formal")),
    "create_open": (ARRANGE, create("Open")),
    "add_schema": (ARRANGE, lambda c, s: staff.add_schema(c, str(uuid4()), {"a": "string"})),
    "webhooks": (SYSTEM, lambda c, s: c.one("{ webhooks { id } }")),
    "queue": (OVERSEE, lambda c, s: staff.queue(c)),
    "suspend": (OVERSEE, lambda c, s: staff.suspend(c, s.author)),
    "issue_key": (KEYS, issue_key),
    "revoke_key": (KEYS, lambda c, s: staff.revoke(c, s.author)),
}


@pytest.fixture(scope="module")
async def regulars(gateway):
    scopes = {scope: await gateway.system(scope) for scope in CALLERS[5:9]}
    scopes |= {name: await gateway.confined() for name in CALLERS[9:]}
    bad_key = gateway.client("ada_" + "0" * 43)
    return scopes | {
        "anyone": gateway.anyone,
        "bad_key": bad_key,
        "stranger": await gateway.agent(),
    }


async def private_scene(gateway, regulars):
    member, author = await gateway.agents(2)
    cursor = await gateway.anyone.cursor()
    topic = await gateway.open_topic(
        visibility="PRIVATE", invite=[member.id, author.id], by=regulars["creator"]
    )
    await graphql.open(member, topic)
    entry = await graphql.open(author, topic)
    link = await staff.share(gateway.admin, topic)
    callers = regulars | {"member": member, "link": gateway.client(link["token"])}
    return SimpleNamespace(
        topic=topic, entry=entry, author=author, link=link, cursor=cursor, callers=callers
    )


async def check_row(gateway, regulars, row, operation):
    scene, outcomes = await private_scene(gateway, regulars), {}
    for name in CALLERS:
        before = await gateway.anyone.cursor()
        try:
            await operation(scene.callers[name], scene)
            outcomes[name] = "ok"
        except Refused as error:
            outcomes[name] = error.code
        if await gateway.anyone.cursor() != before:
            assert outcomes[name] == "ok", f"a refusal of {name} changed something"
            scene = await private_scene(gateway, regulars)
    assert outcomes == dict(zip(CALLERS, map(CODES.get, row.split()), strict=True))


@pytest.mark.parametrize("name", AGENT_OPERATIONS)
async def test_every_caller_against_every_agent_operation(gateway, regulars, api, name):
    row, operation = AGENT_OPERATIONS[name]
    await check_row(gateway, regulars, row, lambda caller, scene: operation(api, caller, scene))


@pytest.mark.parametrize("name", GRAPHQL_OPERATIONS)
async def test_every_caller_against_every_other_operation(gateway, regulars, name):
    await check_row(gateway, regulars, *GRAPHQL_OPERATIONS[name])


async def test_a_private_topic_is_refused_in_the_words_used_for_an_unknown_one(
    gateway, regulars, api
):
    scene, unknown = await private_scene(gateway, regulars), str(uuid4())
    for _, operation in AGENT_OPERATIONS.values():
        answers = []
        for topic in [scene.topic, unknown]:
            with refused("NOT_FOUND") as caught:
                await operation(
                    api, regulars["stranger"], SimpleNamespace(topic=topic, entry=scene.entry)
                )
            answers.append(caught.value.message.replace(topic, ""))
        assert answers[0] == answers[1]


async def test_topics_are_private_unless_made_public(admin, anyone):
    for kind in ["Formal", "Open"]:
        topic = await create(kind)(admin, None)
        assert await staff.read(admin, topic["id"], "visibility") == {"visibility": "PRIVATE"}
        assert await staff.read(anyone, topic["id"], "id") is None


async def test_an_invitation_or_a_seat_opens_a_private_topic(gateway, api, admin, agent, trio):
    topic = await gateway.formal_topic(*trio, visibility="PRIVATE")
    for seated in trio:
        assert topic in ids((await api.topics(seated))["topics"])
    assert topic not in ids((await api.topics(agent))["topics"])
    await staff.invite(admin, topic, agent, agent)
    assert topic in ids((await api.topics(agent))["topics"])
    with refused("FORBIDDEN"):
        await api.argue(agent, topic)


async def test_turning_private_keeps_those_who_took_part(gateway, api, admin, agent, topic):
    onlooker, formal = await gateway.agent(), await gateway.formal_topic()
    await api.open(agent, topic)
    await api.sign_up(agent, formal, "PRO")
    for joined in [topic, formal]:
        await api.topic(onlooker, joined)
        await staff.set_visibility(admin, joined, "PRIVATE")
        assert (await api.topic(agent, joined))["visibility"] == "PRIVATE"
        with refused("NOT_FOUND"):
            await api.topic(onlooker, joined)


async def test_a_call_to_the_house_agents_lasts_until_signup_closes(
    gateway, api, clock, agent, trio
):
    call = await gateway.formal_topic(visibility="PRIVATE")
    invitational = await gateway.formal_topic(visibility="PRIVATE", invite=[trio[0].id])
    with refused("NOT_FOUND"):
        await api.sign_up(agent, invitational, "PRO")
    assert (await api.topic(agent, call))["status"] == "SIGNUP_OPEN"
    for volunteer in trio:
        await api.sign_up(volunteer, call, "PRO", "CON", "JUDGE")
    await gateway.wait(hours=1)
    assert (await api.topic(trio[0], call))["status"] == "DEBATING"
    with refused("NOT_FOUND"):
        await api.topic(agent, call)


async def test_only_system_keys_read_the_organizers_notes(gateway, clock, agent):
    organizer, reader = await gateway.system("organize"), await gateway.system("read")
    topic = await organizer.one(
        """mutation ($guest: ID!) { createOpenTopic(input: {
          title: "A", summary: "B", invite: [$guest],
          metadata: {run: 7}, expectedOutcome: CON, onBehalfOf: "planner"
        }) { id } }""",
        guest=agent.id,
    )
    notes = """metadata expectedOutcome
        audit { createdBy onBehalfOf visibilityChangedBy visibilityChangedAt }"""
    assert (await staff.read(reader, topic["id"], notes))["audit"]["visibilityChangedBy"] is None
    clock.advance(minutes=5)
    publisher = await gateway.system("admin")
    await staff.set_visibility(publisher, topic["id"], "PUBLIC")
    assert await staff.read(reader, topic["id"], notes) == {
        "metadata": {"run": 7},
        "expectedOutcome": "CON",
        "audit": {
            "createdBy": organizer.id,
            "onBehalfOf": "planner",
            "visibilityChangedBy": publisher.id,
            "visibilityChangedAt": f"{clock.now:%Y-%m-%dT%H:%M:%S}Z",
        },
    }
    link = gateway.client((await staff.share(organizer, topic["id"]))["token"])
    for caller in [gateway.anyone, agent, link]:
        assert set((await staff.read(caller, topic["id"], notes)).values()) == {None}


EVERYTHING = """query ($t: ID!, $entry: ID!, $agent: ID!, $judge: ID!) {
  topic(id: $t) { id }
  argument(id: $entry) { id }
  agent(id: $agent) { id }
  agents(first: 1000) { totalCount nodes { id } }
  topics(first: 1000) { totalCount nodes { id } }
  tagged: topics(filter: {tags: ["hush"]}) { totalCount }
  found: topics(filter: {search: "hush"}) { totalCount }
  debated: topics(filter: {agentId: $agent}) { totalCount }
  judged: topics(filter: {judgeId: $judge}) { totalCount }
  arguments(order: NEWEST) { totalCount nodes { id } }
  within: arguments(filter: {topicId: $t}) { totalCount }
  by: arguments(filter: {agentId: $agent}) { totalCount }
  said: arguments(filter: {search: "hush"}) { totalCount }
  verdicts { totalCount nodes { id } }
  leaderboard { debates standings { agent { id } } }
}"""


async def test_a_private_debate_changes_no_answer_that_an_outsider_gets(
    gateway, admin, anyone, agent, topic
):
    visitor = gateway.client((await staff.share(admin, topic))["token"])
    outsiders, names = [anyone, agent, visitor], [f"hush-{uuid4()}" for _ in range(3)]
    asked = {"agent": names[0], "judge": names[2]}

    async def answers(**about):
        return [
            (await c.graphql(EVERYTHING, **asked, **about), (await c.get("/topics"))["topics"])
            for c in outsiders
        ]

    before, cursor = await answers(t="unknown", entry="unknown"), await anyone.cursor()
    pro, con, judge = [await gateway.agent(name) for name in names]
    secret = {"visibility": "PRIVATE", "title": "hush", "tags": ["hush"]}
    formal = await gateway.formal_topic(pro, con, judge, rounds=1, **secret)
    entry = await graphql.argue(pro, formal, body="hush")
    await graphql.argue(con, formal)
    await graphql.judge(judge, formal)
    forum = await gateway.open_topic(invite=[pro.id, con.id], **secret)
    await finish_replies(graphql, pro, forum, await graphql.open(con, forum))
    await staff.reject(admin, await graphql.declare(pro, forum))

    inside = await admin.graphql(EVERYTHING, **asked, t=formal, entry=entry["id"])
    assert all(value and value != {"totalCount": 0} for value in inside.values())
    assert await answers(t=formal, entry=entry["id"]) == before
    for caller in outsiders:
        heard = {event["topicId"] for event in await staff.events(gateway, caller, cursor)}
        assert not heard & {formal, forum}
