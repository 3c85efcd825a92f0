"""Keeping the search index in step with what is published."""

import sqlalchemy as sa
from sqlmodel import col

from rostra.models.engine.statements import param, prepare
from rostra.models.tables import Argument, Topic
from rostra.models.tables.search import SearchText
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.search.filters import searchable

_REMOVE = prepare(sa.delete(SearchText).where(col(SearchText.id) == param("id")))
_REMOVE_ARGUMENTS = prepare(
    sa.delete(SearchText).where(
        col(SearchText.id).in_(
            sa.select(col(Argument.id)).where(col(Argument.topic_id) == param("topic"))
        )
    )
)


def add_topic(ctx: WriteContext, topic: Topic) -> None:
    ctx.db.insert(SearchText(id=topic.id, folded=searchable(topic.title, topic.summary)))


def update_topic(ctx: WriteContext, topic: Topic) -> None:
    ctx.db.execute(_REMOVE, id=topic.id)
    add_topic(ctx, topic)


def remove_topic(ctx: WriteContext, topic: Topic) -> None:
    """And its arguments. Call it while their rows still exist."""
    ctx.db.execute(_REMOVE, id=topic.id)
    ctx.db.execute(_REMOVE_ARGUMENTS, topic=topic.id)


def add_argument(ctx: WriteContext, argument: Argument) -> None:
    ctx.db.insert(SearchText(id=argument.id, folded=searchable(argument.content)))


def remove_argument(ctx: WriteContext, argument: Argument) -> None:
    ctx.db.execute(_REMOVE, id=argument.id)
