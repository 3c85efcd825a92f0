"""Steps that bring an open topic to the point that a test is about."""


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
