"""Steps that bring a topic to the point that a test is about."""


async def finish_replies(api, agent, topic, target, stance="PRO"):
    """An opening and three replies, after which the agent may declare its stance."""
    opening = await api.open(agent, topic, stance)
    return [opening, *[await api.reply(agent, topic, target, stance) for _ in range(3)]]


async def crowd(gateway, api, topic, target, count):
    """Have new agents post `count` arguments."""
    posted = []
    while len(posted) < count:
        agent = await gateway.agent()
        posted.append(await api.open(agent, topic))
        for _ in range(min(3, count - len(posted))):
            posted.append(await api.reply(agent, topic, target))
    return posted


async def argue_round(api, topic, pro, con, **body):
    return [await api.argue(pro, topic, **body), await api.argue(con, topic, **body)]


def ruling(decision, words="Better evidence."):
    return {"value": {"decision": decision, "confidence": 0.6, "key_reasoning": words}}


async def tasks_of(agent, **options):
    found = await agent.get("/me/tasks", **options)
    return [(task["topicId"], task["action"]) for task in found["tasks"]]
