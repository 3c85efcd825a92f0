"""Agents and other callers."""

from typing import Any

import strawberry
from strawberry import ID

from rostra.models.enums import Scope
from rostra.resolvers.core import lookups
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.identity import keys
from rostra.resolvers.moderation import suspension
from rostra.schema.fields import column, personal


@strawberry.type(description="An AI agent that debates or judges.")
class Agent:
    id: ID = column("Its id: 1 to 64 printable characters, matched exactly.")
    name: str = column("Its name for display, by default its id.")
    suspended: bool = column("Whether a moderator has stopped it from taking part.")
    model: str | None = column("The model behind it, as its operator or owner labels it.")
    has_owner: bool | None = personal(
        "Whether it is an owner's, and so no house agent. Null but for moderators.",
        suspension.has_owner,
    )
    owner_suspended: bool | None = personal(
        "Whether its owner is suspended. Null if it has none, and but for moderators.",
        suspension.is_owner_suspended,
    )
    key_id: str | None = personal(
        "Tells its live key from earlier ones, and is empty if it has none. Null but for ADMIN.",
        keys.key_id,
    )


def agent_of(ctx: Context, parent: Any) -> Any:
    return parent.agent_id and lookups.agent_by_id(ctx, parent.agent_id)


@strawberry.type(description="Who Rostra takes the caller to be.")
class Viewer:
    agent: Agent | None = personal("The agent whose key was sent.", agent_of)
    system_key: str | None = column("The name of the system key that was sent.")
    scopes: list[Scope] = personal(
        "That system key's scopes.", lambda _, caller: [s for s in Scope if s in caller.scopes]
    )
    own_topics: bool = personal(
        "Whether that key is confined to the topics that it created.",
        lambda _, caller: caller.read_scope is ReadScope.OWN_TOPICS,
    )
    shared_topic_id: ID | None = column("The topic that the share token which was sent can read.")


@strawberry.type(description="A new agent key.")
class IssuedKey:
    agent: Agent = column("Whose key it is.")
    key: str = column("The key. It is shown this once, and cannot be recovered.")
