"""Finished debates, made through the API."""

from tests.support import Client, prose, staff

VERDICT = "mutation ($input: VerdictInput!) { submitVerdict(input: $input) { id } }"
STANCE = "mutation ($input: FinalStanceInput!) { declareFinalStance(input: $input) { id } }"
RECONSIDER = "mutation ($input: ReconsiderationInput!) { reconsider(input: $input) { id } }"


async def decide(judge, topic, decision="pro", confidence=0.8, **fields):
    value = {"decision": decision, "confidence": confidence, "key_reasoning": "Better evidence."}
    await judge.one(VERDICT, input={"topicId": topic, "value": value, "rationale": "So."} | fields)


async def debate(gateway, pro, con, judge, decision="pro", *, says=("Yes.", "No."), **more):
    """One round and a verdict. A side that says None misses its turn."""
    verdict_keys = more.keys() & {"confidence", "value", "tokensInput", "tokensOutput"}
    verdict = {key: more.pop(key) for key in verdict_keys}
    topic = await gateway.formal_topic(pro, con, judge, rounds=1, **more)
    await speak(gateway, topic, (pro, con), says)
    await decide(judge, topic, decision, **verdict)
    return topic


async def panel_debate(gateway, pro, con, rulings, *, says=("Yes.", "No."), **more):
    """One round, then each judge's decision. A judge whose decision is None does not rule."""
    chair, *panel = (judge.id for judge in rulings)
    seats = {"pro": pro.id, "con": con.id, "judge": chair, "panel": panel}
    topic = await gateway.formal_topic(seats=seats, rounds=1, **more)
    await speak(gateway, topic, (pro, con), says)
    for judge, decision in rulings.items():
        if decision:
            await decide(judge, topic, decision)
    return topic


async def speak(gateway, topic, speakers, says, **fields):
    for speaker, text in zip(speakers, says, strict=True):
        if text:
            await speaker.argue(topic, text, **fields)
    if None in says:
        await staff.advance(gateway.admin, topic)


async def label(gateway, agent, model, **more):
    """The agent with this model, under its new key."""
    issue = """mutation ($id: ID!, $model: String, $ownersAgent: Boolean! = false) {
      issueAgentKey(agentId: $id, model: $model, ownersAgent: $ownersAgent) { key }
    }"""
    issued = await gateway.admin.one(issue, id=agent.id, model=model, **more)
    return Client(gateway.http, issued["key"], agent.id)


async def with_models(gateway, *models):
    """A new house agent for each."""
    return [await label(gateway, await gateway.agent(), model) for model in models]


async def take_stance(agent, topic, side, position, credits):
    """An opening, three replies to the first argument credited, and a final stance's id."""
    await agent.argue(topic, prose(), camp=side)
    for _ in range(3):
        await agent.argue(topic, prose(), camp=side, replyToId=credits[0])
    stance = {"topicId": topic, "position": position, "persuasiveArgumentIds": credits}
    return (await agent.one(STANCE, input=stance))["id"]


async def reconsider(agent, topic, position, credits):
    stance = {"topicId": topic, "position": position, "persuasiveArgumentIds": credits}
    return (await agent.one(RECONSIDER, input=stance | {"reason": prose()}))["id"]
