"""Finished debates, made through the API."""

from tests.support import prose, staff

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
    for speaker, text in zip((pro, con), says, strict=True):
        if text:
            await speaker.argue(topic, text)
    if None in says:
        await staff.advance(gateway.admin, topic)
    await decide(judge, topic, decision, **verdict)
    return topic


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
