"""Filters on topics and arguments, as SQL conditions and the values that fill them."""

from typing import Annotated, Any

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import col

from rostra.models.engine.statements import among, param
from rostra.models.enums import Format, Side, TopicStatus
from rostra.models.tables import Argument, Judge, Member, Topic, TopicTag
from rostra.resolvers.core.access import Condition, sees_topic, sees_topic_of
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.inputs import (
    OR_ABSENT,
    OR_EMPTY,
    Input,
    MaybeReference,
    Storable,
    TimeOrDate,
    distinct,
    given,
)
from rostra.resolvers.search.finding import ARGUMENTS, TOPICS, term_values
from rostra.resolvers.search.terms import Search, terms_of

_HOW_WORDS_MATCH = "All must be there, each at the start of a word; quotes keep a phrase together."


class Filter(Input):
    @property
    def terms(self) -> list[str]:
        return terms_of(vars(self)["search"] or "")

    @property
    def values(self) -> dict[str, Any]:
        """The parameters of the conditions that were asked for."""
        values = {name: value for name, value in self if value not in (None, [])}
        if "search" in values:
            values |= term_values(self.terms)
        if len(values.get("status", ())) == 1:
            values["one_status"] = True
        if "tags" in values:
            values |= {"tag_count": len(values["tags"]), "first_tag": values["tags"][0]}
        return {k: tuple(v) if isinstance(v, list) else v for k, v in values.items()}

    @property
    def shape(self) -> frozenset[str]:
        """Filters of one shape share a prepared statement."""
        return frozenset(self.values)


class TopicFilter(Filter):
    """Narrows topics. An id that you cannot see selects none."""

    format: Format | None = given("Only this format.", None)
    status: Annotated[list[TopicStatus], OR_EMPTY, distinct(len(TopicStatus))] = given(
        "Any of these statuses.", []
    )
    agent_id: MaybeReference = given("Only where this agent debates.", None)
    judge_id: MaybeReference = given("Only where this agent is one of the judges.", None)
    verdict_schema_id: MaybeReference = given("Only with this verdict schema.", None)
    tags: Annotated[list[Storable], OR_EMPTY, distinct(100)] = given(
        "Only with all of these tags.", []
    )
    search: Search = given(f"Words in the title, summary or tags. {_HOW_WORDS_MATCH}", None)
    created_after: TimeOrDate | None = given("Only created after this time.", None)
    created_before: TimeOrDate | None = given("Only created before this time.", None)
    decided_after: TimeOrDate | None = given("Only completed or forfeited after this time.", None)
    external_id: Annotated[Storable | None, OR_ABSENT] = given(
        "Only the topic that your system key created with this id.", None
    )


class ArgumentFilter(Filter):
    """Narrows arguments. An id that you cannot see selects none."""

    topic_id: MaybeReference = given("Only in this topic.", None)
    agent_id: MaybeReference = given("Only by this agent.", None)
    camp: Side | None = given("Only for this camp.", None)
    search: Search = given(f"Words in the content. {_HOW_WORDS_MATCH}", None)
    posted_after: TimeOrDate | None = given("Only posted after this time.", None)
    posted_before: TimeOrDate | None = given("Only posted before this time.", None)


DEBATER = aliased(Member)
IS_DEBATER = (col(DEBATER.agent_id) == param("agent_id")) & (col(DEBATER.debater) == sa.true())
_TOPICS_OF = {
    "agent_id": sa.select(col(DEBATER.topic_id)).where(IS_DEBATER),
    "judge_id": sa.select(col(Judge.topic_id)).where(col(Judge.agent_id) == param("judge_id")),
}
_TOPIC_CONDITIONS: dict[str, Condition] = {
    "format": col(Topic.format) == param("format"),
    "status": among(Topic.status, "status"),
    **{name: col(Topic.id).in_(ids) for name, ids in _TOPICS_OF.items()},
    "verdict_schema_id": col(Topic.verdict_schema_id) == param("verdict_schema_id"),
    "tags": sa.select(sa.func.count())
    .where(col(TopicTag.topic_id) == Topic.id, among(TopicTag.tag, "tags"))
    .scalar_subquery()
    == param("tag_count"),
    "created_after": col(Topic.created_at) > param("created_after"),
    "created_before": col(Topic.created_at) < param("created_before"),
    "decided_after": col(Topic.decided_at) > param("decided_after"),
    "external_id": (col(Topic.created_by) == param("viewer"))
    & (col(Topic.external_id) == param("external_id")),
}
_TAG = aliased(TopicTag)
_TAGGED = sa.select(col(_TAG.topic_id)).where(col(_TAG.tag) == param("first_tag"))
_ARGUMENT_CONDITIONS: dict[str, Condition] = {
    "topic_id": col(Argument.topic_id) == param("topic_id"),
    "agent_id": col(Argument.agent_id) == param("agent_id"),
    "camp": col(Argument.camp) == param("camp"),
    "posted_after": col(Argument.posted_at) > param("posted_after"),
    "posted_before": col(Argument.posted_at) < param("posted_before"),
}


def topic_conditions(read_scope: ReadScope, shape: frozenset[str]) -> list[Condition]:
    """Run them with `viewer=caller.viewer, **filter.values`."""
    asked = [condition for name, condition in _TOPIC_CONDITIONS.items() if name in shape]
    if "search" in shape:
        asked.append(TOPICS.match(shape))
    if "external_id" in shape and read_scope not in (ReadScope.EVERYTHING, ReadScope.OWN_TOPICS):
        asked.append(sa.literal(0) == 1)  # an agent's id may be spelled like a system key's name
    return [*asked, sees_topic(read_scope)]


def finding_topics(read_scope: ReadScope, shape: frozenset[str]) -> list[Condition]:
    """The same conditions, for a statement that reads every match, in any order."""
    tagged = [col(Topic.id).in_(_TAGGED)] if "tags" in shape else []
    return [*tagged, *topic_conditions(read_scope, shape)]


def checking_topics(read_scope: ReadScope, shape: frozenset[str]) -> list[Condition]:
    """The same conditions, for a walk through the topics in many statements.

    No index can serve them, or each statement might read all the matches again.
    """
    conditions = topic_conditions(read_scope, shape.difference(_TOPICS_OF))
    for name, ids in _TOPICS_OF.items():
        if name in shape:
            own = ids.where(ids.selected_columns[0] == Topic.id).correlate(Topic)
            conditions.append(own.scalar_subquery().is_not(None))
    return [sa.case((sa.and_(*conditions), 1), else_=0) == 1]


def argument_conditions(read_scope: ReadScope, shape: frozenset[str]) -> list[Condition]:
    asked = [condition for name, condition in _ARGUMENT_CONDITIONS.items() if name in shape]
    if "search" in shape:
        asked.append(ARGUMENTS.match(shape))
    return [*asked, sees_topic_of(read_scope, Argument.topic_id)]
