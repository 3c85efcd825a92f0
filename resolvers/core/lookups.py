"""Single things by id, and the short lists that a topic holds. All are batched."""

from collections.abc import Awaitable, Callable, Iterable
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

from sqlmodel import col, select

from rostra.models.engine.statements import Statement, among, param, prepare
from rostra.models.enums import Visibility
from rostra.models.tables import (
    Agent,
    Argument,
    Credit,
    Member,
    Round,
    Row,
    Signup,
    Stance,
    Topic,
    Verdict,
    VerdictSchema,
)
from rostra.resolvers.core import access, parts
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context, batched
from rostra.resolvers.core.inputs import Reference, checked

R = TypeVar("R", bound=Row)
T = TypeVar("T")

# True of the topics whose arguments and agents are few enough to be read all at once.
IS_SHORT = (col(Topic.argument_count) <= 64) & (col(Topic.pro_chars) + Topic.con_chars <= 128_000)
_ID = attrgetter("id")


def grouped(keys: Iterable[str], pairs: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = {key: [] for key in keys}
    for key, item in pairs:
        groups[key].append(item)
    return groups


def loader_by(
    model: type[R], key: str, keep: Callable[[R], bool] = lambda _: True, part: Any = None
) -> Callable[[Context, str], Awaitable[Any]]:
    """These loaders check no access: give them only ids that came from a row already checked.

    `part` selects the rows that readers of a topic are likely to ask for.
    """
    statement = prepare(select(model).where(among(model.__table__.c[key], "keys")))

    def by_key(rows: list[R]) -> dict[str, R]:
        return {vars(row)[key]: row for row in rows if keep(row)}

    async def fetch(ctx: Context, keys: list[str]) -> dict[str, R]:
        return by_key(await ctx.db.all(statement.loading(ctx.columns), keys=keys))

    if part is not None:
        parts.declare(fetch, part, lambda _, rows: by_key(rows))
    return lambda ctx, key: (ctx.common or ctx).load(fetch, key)


def topic_loader(
    model: type[R], shape: Callable[[list[R]], T], *needs: str
) -> Callable[[Context, str], Awaitable[T]]:
    """Loads what `shape` makes of a checked topic's few rows. It reads the columns in `needs`."""
    topic_id = model.__table__.c.topic_id
    statement = prepare(select(model).where(among(topic_id, "ids")))

    def by_topic(ids: Iterable[str], rows: list[R]) -> dict[str, T]:
        found = grouped(ids, [(vars(row)["topic_id"], row) for row in rows])
        return {id: shape(own) for id, own in found.items()}

    async def fetch(ctx: Context, ids: list[str]) -> dict[str, T]:
        columns = None if ctx.columns is None else ctx.columns.union(needs)
        return by_topic(ids, await ctx.db.all(statement.loading(columns), ids=ids))

    joined = select(model).join_from(Topic, model, topic_id == Topic.id)
    parts.declare(fetch, joined, lambda topics, rows: by_topic(map(_ID, topics), rows), *needs)
    return lambda ctx, id: (ctx.common or ctx).load(fetch, id)


def list_of_topic(model: type[R], order: str) -> Callable[[Context, str], Awaitable[list[R]]]:
    key = attrgetter(order)
    return topic_loader(model, lambda rows: sorted(rows, key=key), order)


def row_of_topic(model: type[R]) -> Callable[[Context, str], Awaitable[R | None]]:
    return topic_loader(model, lambda rows: rows[0] if rows else None)


Loader = Callable[[Context, str], Awaitable[T]]

_SEEN_MEMBERS = (
    select(Agent)
    .join_from(Topic, Member, (col(Member.topic_id) == Topic.id) & col(Member.seen))
    .join(Agent, col(Agent.id) == Member.agent_id)
    .where(IS_SHORT)
    .limit(param("most"))
)
_SCHEMAS = select(VerdictSchema).join_from(Topic, VerdictSchema)

agent_by_id: Loader[Agent] = loader_by(Agent, "id", part=_SEEN_MEMBERS)
round_by_id: Loader[Round] = loader_by(Round, "id")
signup_by_id: Loader[Signup] = loader_by(Signup, "id")
schema_by_id: Loader[VerdictSchema] = loader_by(VerdictSchema, "id", part=_SCHEMAS)
verdict_of_topic = row_of_topic(Verdict)
# The rounds that have opened, so a round's number is its index.
rounds_of_topic = list_of_topic(Round, "round_no")
any_argument: Loader[Argument | None] = loader_by(Argument, "id")
any_stance: Loader[Stance | None] = loader_by(Stance, "id")
approved_argument: Loader[Argument | None] = loader_by(Argument, "id", lambda row: row.is_approved)
approved_stance: Loader[Stance | None] = loader_by(Stance, "id", lambda row: row.is_approved)


@batched
async def topic_by_id(ctx: Context, ids: list[str]) -> dict[str, Topic | None]:
    """None if it is unknown, or private to this caller."""
    ctx.topics_read.update(ids)
    topics = await parts.read_topics(ctx, ids)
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
