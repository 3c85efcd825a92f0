"""What organizers and moderators do, and what only GraphQL can read."""

import json


async def _mutate(caller, field, selection="id", **arguments):
    """Arguments named in ENUMS are written bare, and the rest as JSON."""
    written = ", ".join(
        f"{name}: {value if name in ENUMS else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )
    return await caller.one(f"mutation {{ {field}({written}) {{ {selection} }} }}")


ENUMS = {"fromStatus", "visibility", "moderation"}


async def advance(caller, topic, **guards):
    selection = "status currentRound { number }"
    return await _mutate(caller, "advanceTopic", selection, topicId=topic, **guards)


async def cancel(caller, topic, reason="Called off."):
    selection = "status cancelledReason"
    return await _mutate(caller, "cancelTopic", selection, topicId=topic, reason=reason)


async def update(caller, topic, selection="id", since=None, **changes):
    return await caller.one(
        f"""mutation ($id: ID!, $changes: TopicChanges!, $since: String) {{
          updateTopic(topicId: $id, changes: $changes, fromCursor: $since) {{ {selection} }}
        }}""",
        id=topic,
        since=since,
        changes=changes,
    )


async def delete(caller, topic):
    return await caller.one("mutation ($id: ID!) { deleteTopic(topicId: $id) }", id=topic)


async def erase(caller, written):
    return await caller.one("mutation ($id: ID!) { erase(id: $id) }", id=written["id"])


async def add_judges(caller, topic, *judges):
    return await _mutate(caller, "addJudges", topicId=topic, agentIds=[j.id for j in judges])


async def rename(caller, agent, name):
    return await _mutate(caller, "renameAgent", "name", agentId=agent.id, name=name)


async def issue_key(caller, agent_id, **options):
    selection = "key agent { model keyId }"
    return await _mutate(caller, "issueAgentKey", selection, agentId=agent_id, **options)


async def node(caller, id):
    return await caller.one("query ($id: ID!) { node(id: $id) { type: __typename id } }", id=id)


async def set_visibility(caller, topic, visibility):
    return await _mutate(caller, "setTopicVisibility", topicId=topic, visibility=visibility)


async def set_moderation(caller, topic, moderation):
    return await _mutate(caller, "setTopicModeration", topicId=topic, moderation=moderation)


async def invite(caller, topic, *agents):
    return await _mutate(caller, "inviteAgents", topicId=topic, agentIds=[a.id for a in agents])


async def share(caller, topic, **hours):
    selection = "token link { id expiresAt }"
    return await _mutate(caller, "createShareLink", selection, topicId=topic, **hours)


async def unshare(caller, link):
    return await _mutate(caller, "revokeShareLink", "__typename", id=link["link"]["id"])


async def approve(caller, submission):
    return await _mutate(caller, "review", REVIEWED, id=submission["id"], approve=True)


async def reject(caller, submission, reason="Off topic.", **guard):
    return await _mutate(
        caller, "review", REVIEWED, id=submission["id"], approve=False, reason=reason, **guard
    )


REVIEWED = """... on Argument { id reviewStatus reviewReason }
    ... on Stance { id reviewStatus reviewReason }"""


async def redact(caller, topic):
    return await _mutate(caller, "redactVerdict", "__typename", topicId=topic)


async def suspend(caller, agent, **options):
    return await _mutate(caller, "suspendAgent", agentId=agent.id, **options)


async def revoke(caller, agent):
    return await _mutate(caller, "revokeAgentKey", agentId=agent.id)


async def add_schema(caller, id, shape):
    return await caller.one(
        """mutation ($input: VerdictSchemaInput!) {
          createVerdictSchema(input: $input) { id description shape jsonSchema }
        }""",
        input={"id": id, "description": "For a test.", "shape": shape},
    )


async def read(caller, topic, selection):
    return await caller.one(f"query ($id: ID!) {{ topic(id: $id) {{ {selection} }} }}", id=topic)


async def read_argument(caller, entry, selection="content"):
    query = f"query ($id: ID!) {{ argument(id: $id) {{ {selection} }} }}"
    return await caller.one(query, id=entry["id"])


async def queue(caller):
    waiting = await caller.one(f"{{ reviewQueue(first: 1000) {{ {REVIEWED} }} }}")
    return [submission["id"] for submission in waiting]


async def events(gateway, caller, after, selection=""):
    """Every event that a caller is sent between a cursor and now."""
    sentinel = await gateway.open_topic()
    query = f"""subscription ($after: String) {{
      events(after: $after) {{ type: __typename topicId {selection} }}
    }}"""
    found = []
    async with caller.subscribe(query, after=after) as feed:
        while (event := await feed.next())["topicId"] != sentinel:
            found.append(event)
    return found


def ids(items):
    return [item["id"] for item in items]


def types(events):
    return [event["type"] for event in events]
