"""Single things by id, and the short lists that a topic holds. All are batched."""

from collections.abc import Awaitable, Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from sqlmodel import col, select

from rostra.models.engine.statements import Statement, among, prepare
from rostra.models.enums import Visibility
from rostra.models.tables import (
    Agent,
    Argument,
    Credit,
    Round,
    Row,
    Signup,
    Stance,
    Topic,
    Verdict,
    VerdictSchema,
)
from rostra.resolvers.core import access
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context, batched
from rostra.resolvers.core.inputs import Reference, checked

R = TypeVar("R", bound=Row)
T = TypeVar("T")


def grouped(keys: Iterable[str], pairs: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = {key: [] for key in keys}
    for key, item in pairs:
        groups[key].append(item)
    return groups


def loader_by(
    model: type[R], key: str, keep: Callable[[R], bool] = lambda _: True
) -> Callable[[Context, str], Awaitable[Any]]:
    """These loaders check no access: give them only ids that came from a row already checked."""
    statement = prepare(select(model).where(among(model.__table__.c[key], "keys")))

    async def fetch(ctx: Context, keys: list[str]) -> dict[str, R]:
        rows = await ctx.db.all(statement.loading(ctx.texts), keys=keys)
        return {vars(row)[key]: row for row in rows if keep(row)}

    return lambda ctx, key: (ctx.common or ctx).load(fetch, key)


Loader = Callable[[Context, str], Awaitable[T]]

agent_by_id: Loader[Agent] = loader_by(Agent, "id")
round_by_id: Loader[Round] = loader_by(Round, "id")
signup_by_id: Loader[Signup] = loader_by(Signup, "id")
schema_by_id: Loader[VerdictSchema] = loader_by(VerdictSchema, "id")
verdict_of_topic: Loader[Verdict | None] = loader_by(Verdict, "topic_id")
any_argument: Loader[Argument | None] = loader_by(Argument, "id")
any_stance: Loader[Stance | None] = loader_by(Stance, "id")
approved_argument: Loader[Argument | None] = loader_by(Argument, "id", lambda row: row.is_approved)
approved_stance: Loader[Stance | None] = loader_by(Stance, "id", lambda row: row.is_approved)


@cache
def _topics(read_scope: ReadScope) -> Statement[Topic]:
    return prepare(select(Topic).where(among(Topic.id, "ids"), access.sees_topic(read_scope)))


@batched
async def topic_by_id(ctx: Context, ids: list[str]) -> dict[str, Topic | None]:
    """None if it is unknown, or private to this caller."""
    ctx.topics_read.update(ids)
    statement = _topics(ctx.caller.read_scope).loading(ctx.texts)
    topics = await ctx.db.all(statement, ids=ids, viewer=ctx.caller.viewer)
    if sum(topic.visibility is Visibility.PUBLIC for topic in topics) < len(ids):
        ctx.read_private = True
    return {topic.id: topic for topic in topics}


def find_topic(ctx: Context, topic_id: str) -> Awaitable[Topic | None]:
    return topic_by_id(ctx, checked("id", Reference, topic_id))


async def require_topic(ctx: Context, topic_id: str) -> Topic:
    if topic := await topic_by_id(ctx, checked("topic_id", Reference, topic_id)):
        return topic
    raise access.no_such_topic()


async def find_argument(ctx: Context, argument_id: str) -> Argument | None:
    argument = await any_argument(ctx, checked("id", Reference, argument_id))
    if argument and (topic := await topic_by_id(ctx, argument.topic_id)):
        return argument if access.may_read(ctx.caller, topic, argument) else None
    return None


@cache
def _agents(read_scope: ReadScope) -> Statement[Agent]:
    return prepare(select(Agent).where(among(Agent.id, "ids"), access.sees_agent(read_scope)))


@batched
async def _known_agent(ctx: Context, ids: list[str]) -> dict[str, Agent | None]:
    agents = await ctx.db.all(_agents(ctx.caller.read_scope), ids=ids, viewer=ctx.caller.viewer)
    return {agent.id: agent for agent in agents}


def find_agent(ctx: Context, agent_id: str) -> Awaitable[Agent | None]:
    return _known_agent(ctx, checked("id", Reference, agent_id))


_ROUNDS = prepare(select(Round).where(among(Round.topic_id, "ids")).order_by(col(Round.round_no)))


@batched
async def rounds_of_topic(ctx: Context, ids: list[str]) -> dict[str, list[Round]]:
    """The rounds that have opened, so a round's number is its index."""
    return grouped(ids, ((r.topic_id, r) for r in await ctx.db.all(_ROUNDS, ids=ids)))


async def current_round(ctx: Context, topic: Topic) -> Round | None:
    if topic.current_round is None:
        return None
    rounds = await rounds_of_topic(ctx, topic.id)
    return rounds[topic.current_round] if rounds else None  # deleted since a mutation gave it


_CREDITS = prepare(
    select(Credit).where(among(Credit.stance_id, "ids")).order_by(col(Credit.ordinal))
)


@batched
async def credited_ids(ctx: Context, ids: list[str]) -> dict[str, list[str]]:
    """The arguments that a stance names as persuasive."""
    credits = await ctx.db.all(_CREDITS, ids=ids)
    return grouped(ids, ((credit.stance_id, credit.argument_id) for credit in credits))
