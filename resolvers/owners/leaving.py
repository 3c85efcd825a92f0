"""Deleting an account."""

from sqlmodel import col, select

from rostra.models.engine.statements import param, prepare
from rostra.models.tables import Agent
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.identity import agents, keys
from rostra.resolvers.moderation import erasure
from rostra.resolvers.owners import accounts, holdings, mail, sessions

_OWNED = prepare(
    select(Agent).where(Agent.owner_id == param("owner")).order_by(col(Agent.id)).with_for_update()
)


async def delete_account(ctx: WriteContext, *, erase_posts: bool) -> None:
    """The row stays, so that a suspension holds and the agents never become house agents."""
    owner = await accounts.lock(ctx, even_if_deleted=True)
    if owner.deleted_at:
        return
    owned = await ctx.db.all(_OWNED, owner=owner.id)
    if erase_posts:
        await erasure.erase_all_by(ctx, [agent.id for agent in owned])
    for holding in await holdings.of_caller(ctx):
        keys.revoke(ctx, holding.key)
        ctx.db.delete(holding.key)
    for agent in owned:
        agents.change(ctx, agent, name=agent.id, model=None)
    sessions.discard_links(ctx, owner.email)
    await mail.discard(ctx, owner.email)
    ctx.db.update(owner, email=accounts.address_hash(ctx, owner.email), deleted_at=ctx.now)
    ctx.erase_traces()
