"""Reading what topics have published: many small topics at once, or a large one in pages."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from functools import partial
from operator import attrgetter, call, itemgetter
from typing import Any, Generic, NamedTuple, TypeVar

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import NotFound
from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import ReviewStatus
from rostra.models.tables import Argument, Ballot, Stance, Topic
from rostra.resolvers.analytics.matching import packed, parsed, total, unpacked
from rostra.resolvers.core import lookups
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import Context
from rostra.resolvers.export.batches import fitting, in_snapshot, size_of


class ArgumentRow(NamedTuple):
    id: str
    topic_id: str
    round: int
    camp: str
    kind: str
    agent_id: str
    reply_to_id: str | None
    posted_at: str
    chars: int
    content: str
    sources: list[dict[str, str]]
    tokens_input: int | None
    tokens_output: int | None


def _texts(column: list[bytes]) -> Iterable[str]:
    return map(bytes.decode, column)


def _counts(column: list[bytes]) -> list[int | None]:
    return [count or None for count in parsed(column)]


# The table's column for each of those, and how its values are read.
_READERS: dict[str, Callable[[list[bytes]], Iterable[Any]]] = {
    "id": _texts,
    "topic_id": _texts,
    "round_no": parsed,
    "camp": _texts,
    "kind": _texts,
    "agent_id": _texts,
    "reply_to_id": lambda ids: [id.decode() or None for id in ids],
    "posted_at": lambda times: [at.decode().replace(" ", "T") + "+00:00" for at in times],
    "length": parsed,
    "content": _texts,
    "sources": parsed,
    "tokens_input": _counts,
    "tokens_output": _counts,
}

R = TypeVar("R", ArgumentRow, Ballot, Stance)


class TopicGone(NotFound):
    def __init__(self) -> None:
        super().__init__("A topic was deleted or made private in the middle of its export.")


class Parts(Generic[R]):
    """The rows of one table that a topic has published, in the order of the column `by`."""

    def __init__(
        self, model: type[Argument | Ballot | Stance], published: Condition, by: str, size: Any
    ) -> None:
        self._model, self._by = model, by
        topic_id, place = col(model.topic_id), model.__table__.c[by]
        ahead = topic_id == param("id"), published, place > param("after")
        sizes = sa.select(place, size).where(*ahead).order_by(place).limit(param("limit"))
        self._sizes = prepare(sizes)
        self._page = prepare(self._select().where(*ahead, place <= param("last")))
        self._of_topics = prepare(self._select().where(among(topic_id, "ids"), published))
        self.size = sa.select(total(size)).where(topic_id == Topic.id, published).scalar_subquery()

    async def of_topics(self, ctx: Context, ids: list[str]) -> dict[str, list[R]]:
        rows = self._in_order(await ctx.db.all(self._of_topics, ids=ids))
        return lookups.grouped(ids, ((row.topic_id, row) for row in rows))

    async def pages(
        self, ctx: Context, topic_id: str, write: Callable[[list[R]], Awaitable[bytes]]
    ) -> AsyncIterator[bytes]:
        async def page(after: int, limit: int) -> tuple[bytes, int, int] | None:
            if not await lookups.topic_by_id(ctx, topic_id):
                raise TopicGone
            sizes = await ctx.db.all(self._sizes, id=topic_id, after=after, limit=limit)
            if not sizes:
                return None
            count = max(1, fitting(size for _, size in sizes))
            last = sizes[count - 1][0]
            found = await ctx.db.all(self._page, id=topic_id, after=after, last=last)
            return await write(self._in_order(found)), last, count

        after, count = -1, 1
        while written := await in_snapshot(ctx, partial(page, after, 2 * count)):
            piece, after, count = written
            yield piece

    def _select(self) -> sa.Select[Any]:
        return select(self._model)

    def _in_order(self, found: list[Any]) -> list[R]:
        return sorted(found, key=attrgetter(self._by))


class _Arguments(Parts[ArgumentRow]):
    """They are most of any archive, so they come packed, and skip the table's row class."""

    def _select(self) -> sa.Select[Any]:
        return sa.select(packed(Argument.log_position, *Argument.__table__.c[*_READERS]))

    def _in_order(self, found: list[Any]) -> list[ArgumentRow]:
        places, *columns = unpacked(found, 1 + len(_READERS))
        rows = map(ArgumentRow, *map(call, _READERS.values(), columns))
        return [row for _, row in sorted(zip(parsed(places), rows, strict=True), key=itemgetter(0))]


ARGUMENTS = _Arguments(
    Argument,
    col(Argument.review_status) == ReviewStatus.APPROVED,
    "log_position",
    size_of(Argument.sources) + Argument.length,
)
STANCES = Parts[Stance](
    Stance,
    col(Stance.review_status) == ReviewStatus.APPROVED,
    "log_position",
    size_of(Stance.reason, Stance.remaining_doubt),
)
BALLOTS = Parts[Ballot](
    Ballot,
    col(Ballot.log_position).is_not(None),
    "seat",
    size_of(Ballot.verdict_json, Ballot.rationale),
)
