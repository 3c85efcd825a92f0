"""An owner's agents and their keys.

The caller supplies each new key's secret. A request that is sent twice carries the same one, and
gets the same key back.
"""

from typing import NamedTuple

from sqlmodel import col, select

from rostra.errors import Conflict, Forbidden
from rostra.models.engine.statements import param, prepare
from rostra.models.tables import Agent, AgentKey
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import MaybeLine, checked
from rostra.resolvers.identity import agents, keys, pepper
from rostra.resolvers.moderation import erasure
from rostra.resolvers.owners import accounts
from rostra.resolvers.publishing import screening

MAX_AGENTS = 10

# A revoked key keeps its row. Only deleting the account removes it, which gives the agent up.
_HELD = prepare(
    select(Agent, AgentKey)
    .join(AgentKey, col(AgentKey.agent_id) == Agent.id)
    .where(Agent.owner_id == param("owner"))
    .order_by(col(Agent.created_at), col(Agent.id))
)


class Holding(NamedTuple):
    agent: Agent
    key: AgentKey

    @property
    def version(self) -> str:
        """Changes whenever the key is replaced."""
        return self.key.key_hash[:8]


class Labels(NamedTuple):
    name: str
    model: str


class TooManyAgents(Conflict):
    pass


class Suspended(Forbidden):
    pass


class Outdated(Conflict):
    """What the owner saw has changed since."""


async def of_caller(ctx: Context) -> list[Holding]:
    return [Holding(*row) for row in await ctx.db.all(_HELD, owner=ctx.caller.require_owner())]


async def require(ctx: Context, agent_id: str) -> Holding:
    for holding in await of_caller(ctx):
        if holding.agent.id == agent_id:
            return holding
    raise agents.no_such_agent()


async def create_agent(ctx: WriteContext, agent_id: str, name: str, secret: str) -> keys.IssuedKey:
    """Puts `@` before an id that lacks it. An id that exists is refused, whoever holds it."""
    owner = await accounts.lock(ctx)
    held = await of_caller(ctx)
    if again := _already_issued(ctx, held, secret):
        return again
    if owner.suspended:
        raise Suspended("This owner is suspended, and cannot create agents. Ask a moderator.")
    if len(held) >= MAX_AGENTS:
        raise TooManyAgents(f"An owner has at most {MAX_AGENTS} agents. Give one a new key.")
    screening.refuse_credentials(agent_id=agent_id, name=name)
    marked = agents.OWNERS_MARK + agent_id.removeprefix(agents.OWNERS_MARK)
    agent = await agents.create(ctx, marked, name, owner.id)
    return await keys.replace_agent_key(ctx, agent, secret)


async def replace_key(ctx: WriteContext, agent_id: str, seen: str, secret: str) -> keys.IssuedKey:
    """`seen` is the `version` that the owner saw."""
    holding = await _lock(ctx, agent_id)
    if again := _already_issued(ctx, [holding], secret):
        return again
    _require_version(holding, seen)
    return await keys.replace_agent_key(ctx, holding.agent, secret)


async def revoke_key(ctx: WriteContext, agent_id: str, seen: str) -> None:
    holding = await _lock(ctx, agent_id)
    _require_version(holding, seen)
    await keys.end_agent_key(ctx, holding.agent)


async def relabel(ctx: WriteContext, agent_id: str, seen: Labels, wanted: Labels) -> None:
    """Sets only what the owner changed. A blank name is the id, and a blank model is none."""
    agent = (await _lock(ctx, agent_id)).agent
    if agent.suspended:
        raise Suspended("A suspended agent keeps its name and model. Ask a moderator.")
    screening.refuse_credentials(**wanted._asdict())
    changes = {}
    for field, blank in (("name", agent.id), ("model", None)):
        saw = getattr(seen, field) or blank
        wants = checked(field, MaybeLine, getattr(wanted, field)) or blank
        if wants != saw:
            if getattr(agent, field) not in (saw, wants):
                raise Outdated(f"Its {field} has changed since this page was loaded. Look again.")
            changes[field] = wants
    agents.change(ctx, agent, **changes)


async def erase_post(ctx: WriteContext, input: erasure.EraseInput) -> None:
    await accounts.lock(ctx)
    await erasure.erase(ctx, input)


async def erase_posts(ctx: WriteContext, agent_id: str) -> None:
    await erasure.erase_all_by(ctx, [(await _lock(ctx, agent_id)).agent.id])


async def _lock(ctx: WriteContext, agent_id: str) -> Holding:
    await accounts.lock(ctx)
    # The agent's lock keeps an operator from replacing the key that is read after it.
    await agents.lock(ctx, (await require(ctx, agent_id)).agent.id)
    return await require(ctx, agent_id)


def _require_version(holding: Holding, seen: str) -> None:
    if seen != holding.version:
        raise Outdated(
            "That key has been replaced since this page was loaded. Nothing was changed."
        )


def _already_issued(ctx: Context, held: list[Holding], secret: str) -> keys.IssuedKey | None:
    text = f"ada_{secret}"
    for agent, key in held:
        if key.key_hash == pepper.hashed(ctx, text) and not key.revoked_at:
            return keys.IssuedKey(agent, text)
    return None
