"""Keeping the search index in step with what is published.

An entry is keyed by its row's place in the log, so it is added at the commit. By then the same
write may have taken the row down or deleted it, and then nothing is added.
"""

import asyncio
from typing import Any

import sqlalchemy as sa
from sqlmodel import col

from rostra.models import words
from rostra.models.engine.statements import Statement, param, prepare
from rostra.models.enums import ReviewStatus
from rostra.models.tables import Argument, Published, Topic
from rostra.models.tables.search import BLANK_POSITION, ArgumentEntry, SearchEntry, TopicEntry
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import WriteContext

_LONG = 8000  # characters; folding more would hold up the event loop


def _adding(entry: type[SearchEntry], model: type[Published], *where: Condition) -> Statement[Any]:
    row = sa.select(col(model.log_position), param("words"), param("codes"))
    row = row.where(col(model.id) == param("id"), *where)
    return prepare(sa.insert(entry).from_select(["position", "words", "codes"], row))


def _removing(entry: type[SearchEntry]) -> Statement[Any]:
    return prepare(sa.delete(entry).where(col(entry.position) == param("position")))


_ADD_TOPIC = _adding(TopicEntry, Topic)
_ADD_ARGUMENT = _adding(
    ArgumentEntry, Argument, col(Argument.review_status) == ReviewStatus.APPROVED
)
_ENTRIES: tuple[type[SearchEntry], ...] = (TopicEntry, ArgumentEntry)
_REMOVE = {entry: _removing(entry) for entry in _ENTRIES}
_ADD_BLANK = {
    entry: prepare(sa.insert(entry).values(position=BLANK_POSITION, words="", codes=""))
    for entry in _ENTRIES
}
_POSITION, _IN_TOPIC = col(ArgumentEntry.position), col(Argument.topic_id) == param("topic")
# SQLite has no DELETE with a join, and MariaDB would run the subquery for every entry.
_REMOVE_ARGUMENTS = {
    dialect: prepare(sa.delete(ArgumentEntry).where(of_topic))
    for dialect, of_topic in {
        "sqlite": _POSITION.in_(sa.select(col(Argument.log_position)).where(_IN_TOPIC)),
        "mysql": (col(Argument.log_position) == _POSITION) & _IN_TOPIC,
    }.items()
}


def add_topic(ctx: WriteContext, topic: Topic) -> None:
    _add(ctx, _ADD_TOPIC, topic.id, *words.entry(topic.title, topic.summary, *topic.tags))


def update_topic(ctx: WriteContext, topic: Topic) -> None:
    """Call it once `topic` holds its new text."""
    ctx.db.execute_last(_REMOVE[TopicEntry], position=topic.log_position)
    add_topic(ctx, topic)


def remove_topic(ctx: WriteContext, topic: Topic) -> None:
    """And its arguments. Call it while their rows still exist."""
    ctx.db.execute(_REMOVE[TopicEntry], position=topic.log_position)
    ctx.db.execute(_REMOVE_ARGUMENTS[ctx.db.dialect], topic=topic.id)
    _renew_blank(ctx, TopicEntry)
    _renew_blank(ctx, ArgumentEntry)


async def add_argument(ctx: WriteContext, argument: Argument) -> None:
    text = argument.content
    entry = await asyncio.to_thread(words.entry, text) if len(text) > _LONG else words.entry(text)
    _add(ctx, _ADD_ARGUMENT, argument.id, *entry)


def remove_argument(ctx: WriteContext, argument: Argument) -> None:
    ctx.db.execute(_REMOVE[ArgumentEntry], position=argument.log_position)
    _renew_blank(ctx, ArgumentEntry)


def _renew_blank(ctx: WriteContext, entry: type[SearchEntry]) -> None:
    """Makes sure that a table's newest entry is never a removed one.

    After a crash, InnoDB numbers new entries from the newest that exists. Those given the number
    of a removed one would count as removed too, and never be found.
    """
    if ctx.db.dialect == "mysql":
        ctx.db.execute_last(_REMOVE[entry], position=BLANK_POSITION)
        ctx.db.execute_last(_ADD_BLANK[entry])


def _add(
    ctx: WriteContext, statement: Statement[Any], row_id: str, folded: str, codes: str
) -> None:
    ctx.db.execute_last(statement, id=row_id, words=folded, codes=codes)
