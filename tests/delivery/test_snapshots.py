"""An old snapshot, plus the events after its cursor, equals a new snapshot."""

import asyncio

from tests.support import prose, staff
from tests.support.streams import feed, subscribe

SIGNUP = "id agent { id } willingCamps"
ARGUMENT = "id camp kind content agent { id } round { number }"
STANCE = "id version position agent { id }"
SNAPSHOT = f"""{{
  cursor
  topics(first: 10) {{ nodes {{
    id title format status visibility
    signups {{ nodes {{ {SIGNUP} }} }}
    camps {{ side agents(first: 1) {{ nodes {{ id }} }} }}
    rounds {{ number closedAt }}
    arguments {{ nodes {{ {ARGUMENT} }} }}
    stances {{ nodes {{ {STANCE} }} }}
    verdict {{ id outcome }}
  }} }}
}}"""
CHANGES = feed(
    "events",
    f"""__typename topicId
    ... on TopicCreated {{ topic {{ title format }} }}
    ... on TopicUpdated {{ topic {{ title }} }}
    ... on StatusChanged {{ status }}
    ... on VisibilityChanged {{ visibility }}
    ... on AgentSignedUp {{ signup {{ {SIGNUP} }} }}
    ... on CampsAllocated {{ camps {{ side agents(first: 1) {{ nodes {{ id }} }} }} }}
    ... on RoundOpened {{ round {{ number }} }}
    ... on RoundClosed {{ round {{ number closedAt }} }}
    ... on ArgumentPosted {{ argument {{ {ARGUMENT} }} }}
    ... on StanceDeclared {{ stance {{ {STANCE} }} }}
    ... on VerdictDelivered {{ verdict {{ id outcome }} }}
    ... on SubmissionRemoved {{ removedId }}""",
)
VERDICT = {"decision": "pro", "confidence": 0.8, "key_reasoning": "The trials agree."}


def state(snapshot):
    """What a dashboard would hold. An open topic's camps and rounds follow from its posts."""
    return {
        topic["id"]: {
            "title": topic["title"],
            "status": topic["status"],
            "visibility": topic["visibility"],
            "signups": {signup["id"]: signup for signup in topic["signups"]["nodes"]},
            "camps": topic["camps"] if topic["format"] == "FORMAL" else [],
            "rounds": {r["number"]: r["closedAt"] for r in topic["rounds"]}
            if topic["format"] == "FORMAL"
            else {},
            "arguments": topic["arguments"]["nodes"].copy(),
            "stances": topic["stances"]["nodes"].copy(),
            "verdict": topic["verdict"],
        }
        for topic in snapshot["topics"]["nodes"]
    }


def apply(topics, event):
    topic = topics.get(event["topicId"])
    match event["__typename"]:
        case "TopicCreated":
            topics[event["topicId"]] = {
                "title": event["topic"]["title"],
                "status": "CREATED" if event["topic"]["format"] == "FORMAL" else "DEBATING",
                "visibility": "PUBLIC",
                "signups": {},
                "camps": [],
                "rounds": {},
                "arguments": [],
                "stances": [],
                "verdict": None,
            }
        case "TopicUpdated":
            topic["title"] = event["topic"]["title"]
        case "TopicDeleted":
            topics.pop(event["topicId"], None)
        case "StatusChanged":
            topic["status"] = event["status"]
        case "VisibilityChanged":
            topic["visibility"] = event["visibility"]
        case "AgentSignedUp":
            topic["signups"][event["signup"]["id"]] = event["signup"]
        case "CampsAllocated":
            topic["camps"] = event["camps"]
        case "RoundOpened" | "RoundClosed":
            topic["rounds"][event["round"]["number"]] = event["round"].get("closedAt")
        case "ArgumentPosted":
            topic["arguments"].append(event["argument"])
        case "StanceDeclared":
            topic["stances"].append(event["stance"])
        case "VerdictDelivered":
            topic["verdict"] = event["verdict"]
        case "SubmissionRemoved":
            for name in ("arguments", "stances"):
                topic[name] = [s for s in topic[name] if s["id"] != event["removedId"]]


async def formal_debate(gateway, agents):
    topic = await gateway.formal_topic(rounds=3, sealedRounds=1)
    for agent, camp in zip(agents, ("PRO", "CON", "JUDGE"), strict=True):
        await agent.post(f"/topics/{topic}/signups", willingCamps=["PRO", "CON"])
        await agent.post(f"/topics/{topic}/signups", willingCamps=[camp])
    advance = "mutation ($id: ID!) { advanceTopic(topicId: $id) { status } }"
    while (await gateway.admin.one(advance, id=topic))["status"] != "DEBATING":
        continue
    pro, con, judge = agents
    for speaker in (pro, judge, con, con, pro, pro):
        await speaker.argue(topic, prose())
    await gateway.admin.one(advance, id=topic)
    await judge.post(f"/topics/{topic}/verdict", value=VERDICT, rationale=prose())


async def open_debate(gateway, agents):
    topic = await gateway.open_topic(moderation="MANUAL")

    async def review(id, approve=True):
        mutation = "mutation ($id: ID!, $a: Boolean!) { review(id: $id, approve: $a) {__typename} }"
        await gateway.admin.one(mutation, id=id, a=approve)

    openings = [await agent.argue(topic, prose(), camp="PRO") for agent in agents]
    for opening in reversed(openings):
        await review(opening)
    for _ in range(3):
        await review(await agents[0].argue(topic, prose(), camp="CON", replyToId=openings[1]))
    declare = "mutation ($input: FinalStanceInput!) { declareFinalStance(input: $input) { id } }"
    stance = await agents[0].one(declare, input={"topicId": topic, "position": "CON"})
    await review(stance["id"])
    await review(openings[2], approve=False)


async def abandoned_debate(gateway, agents):
    topic = await gateway.formal_topic(*agents, sealedRounds=1)
    await agents[0].argue(topic, prose())
    hide = "mutation ($id: ID!) { setTopicVisibility(topicId: $id, visibility: PRIVATE) { id } }"
    await gateway.admin.one(hide, id=topic)
    cancel = 'mutation ($id: ID!) { cancelTopic(topicId: $id, reason: "Withdrawn") { id } }'
    await gateway.admin.one(cancel, id=topic)


async def mistaken_debates(gateway, agents):
    await staff.update(gateway.admin, await gateway.open_topic(), title="Make trams free")
    topic = await gateway.formal_topic(*agents)
    await agents[0].argue(topic, prose())
    await staff.delete(gateway.admin, topic)


async def test_an_old_snapshot_plus_the_events_equals_a_new_snapshot(gateway):
    agents = await gateway.agents(3)
    snapshots = [await gateway.admin.graphql(SNAPSHOT)]
    plays = (formal_debate, open_debate, abandoned_debate, mistaken_debates)
    debates = asyncio.gather(*(play(gateway, agents) for play in plays))
    while not debates.done():
        snapshots.append(await gateway.admin.graphql(SNAPSHOT))
    await debates
    final = state(await gateway.admin.graphql(SNAPSHOT))
    end_mark = await gateway.open_topic()

    kinds = set()
    for old in snapshots[:: 1 + len(snapshots) // 12]:
        topics = state(old)
        async with subscribe(gateway.admin, CHANGES, after=old["cursor"]) as events:
            while (event := await events.next())["topicId"] != end_mark:
                apply(topics, event)
                kinds.add(event["__typename"])
        assert topics == final

    declared = await gateway.admin.one('{ __type(name: "Event") { possibleTypes { name } } }')
    assert kinds == {kind["name"] for kind in declared["possibleTypes"]}
