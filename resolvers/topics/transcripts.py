"""The approved arguments of one topic or round, in pages. A short topic's are read with it."""

from collections.abc import Awaitable

from sqlmodel import col, select

from rostra.models.engine.statements import param
from rostra.models.enums import ReviewStatus
from rostra.models.tables import Argument, Round, Topic
from rostra.resolvers.core import lookups, parts
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import Listing, Page, Paging

_TRANSCRIPTS = "transcripts"  # the name of the part that holds them, by topic
_LARGE_PAGE = 20  # who asks for fewer is not after the whole transcript

_APPROVED = col(Argument.review_status) == ReviewStatus.APPROVED
_OF_TOPIC = Listing(Argument, col(Argument.topic_id) == param("id"), _APPROVED)
_OF_ROUND = Listing(Argument, col(Argument.round_id) == param("id"), _APPROVED)


def of_topic(ctx: Context, topic: Topic, paging: Paging) -> Awaitable[Page[Argument]]:
    if (whole := _read_ahead(ctx, topic.id, paging)) is None:
        return _OF_TOPIC.page(ctx, paging, id=topic.id)
    return _OF_TOPIC.first_page_of(ctx, whole, paging)


def of_round(ctx: Context, round: Round, paging: Paging) -> Awaitable[Page[Argument]]:
    round_id = round.id
    if (whole := _read_ahead(ctx, round.topic_id, paging)) is None:
        return _OF_ROUND.page(ctx, paging, id=round_id)
    return _OF_ROUND.first_page_of(ctx, [a for a in whole if a.round_id == round_id], paging)


def _read_ahead(ctx: Context, topic_id: str, paging: Paging) -> list[Argument] | None:
    if paging.after:
        return None
    if paging.first >= _LARGE_PAGE:
        ctx.asked.add(_TRANSCRIPTS)
    return ctx.ahead.get(_TRANSCRIPTS, {}).get(topic_id)


def _whole_ones(topics: list[Topic], rows: list[Argument]) -> dict[str, list[Argument]]:
    found = lookups.grouped([t.id for t in topics], [(row.topic_id, row) for row in rows])
    return {t.id: found[t.id] for t in topics if len(found[t.id]) == t.argument_count}


parts.declare(
    _TRANSCRIPTS,
    select(Argument)
    .join_from(Topic, Argument, (col(Argument.topic_id) == Topic.id) & _APPROVED)
    .with_hint(Argument, "FORCE INDEX (idx_arguments_topic_log)", "mysql")
    .where(lookups.IS_SHORT),
    _whole_ones,
    "argument_count",
)
