"""What the ballots of one debate show about each other: agreement, and a judge's own model."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import col

from rostra.models.engine.statements import param, unindexed
from rostra.models.enums import Outcome, Side
from rostra.models.tables import Ballot, Topic
from rostra.resolvers.analytics.estimates import Estimate, Share, mean_gap, share
from rostra.resolvers.analytics.matching import OverTopics, count_if, figure
from rostra.resolvers.analytics.results import by_judge, counts, own_model_is, score_for_pro
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter

_OTHER = aliased(Ballot)
_OF_PANEL = (col(Ballot.topic_id) == Topic.id) & (col(Topic.ballot_count) > 1)
_BESIDE = (col(_OTHER.topic_id) == Ballot.topic_id) & counts(_OTHER)


class JudgePair(NamedTuple):
    first_id: str
    second_id: str
    agreement: Share | None


@OverTopics
def _splits(matching: list[Condition]) -> sa.Executable:
    """Each way in which a panel split between the outcomes, and in how many debates."""
    split = (
        sa.select(*(count_if(col(Ballot.outcome) == end).label(end) for end in Outcome))
        .select_from(Ballot)
        .join(Topic, _OF_PANEL)
        .where(counts(Ballot), *matching)
        .group_by(col(Ballot.topic_id))
        .having(sa.func.count() > 1)
        .subquery()
    )
    return sa.select(sa.func.count(), *split.c).group_by(*split.c)


@OverTopics
def _pairs(matching: list[Condition]) -> sa.Executable:
    first, second = col(Ballot.judge_agent_id), col(_OTHER.judge_agent_id)
    judges = unindexed(first), unindexed(second)
    agreed = count_if(col(Ballot.outcome) == _OTHER.outcome)
    return (
        sa.select(*judges, agreed, sa.func.count())
        .select_from(Ballot)
        .join(Topic, _OF_PANEL)
        .join(_OTHER, _BESIDE & (first < second))
        .where(counts(Ballot), by_judge(param("judge"), Ballot, _OTHER), *matching)
        .group_by(*judges)
        .order_by(sa.func.count().desc(), *judges)
    )


def _own_model_gaps(matching: list[Condition]) -> sa.Subquery:
    """For each ballot on its judge's own model: its score for that side, less the others' mean."""
    others = sa.select(sa.func.avg(score_for_pro(_OTHER))).where(
        _BESIDE, col(_OTHER.judge_agent_id) != Ballot.judge_agent_id
    )
    for_pro = score_for_pro(Ballot) - others.correlate(Ballot).scalar_subquery()
    # Adding zero turns -0 into 0. MariaDB cannot group a column that holds both.
    gap = for_pro * sa.case((own_model_is(Side.PRO), 1), else_=-1) + 0.0
    own = own_model_is(Side.PRO) | own_model_is(Side.CON)
    return (
        sa.select(col(Ballot.judge_agent_id), col(Ballot.topic_id), gap.label("gap"))
        .join(Topic, _OF_PANEL)
        .where(counts(Ballot), own, by_judge(param("judge"), Ballot), *matching)
        .subquery()
    )


@OverTopics
def _gaps_by_judge(matching: list[Condition]) -> sa.Executable:
    judge, _, gap = _own_model_gaps(matching).c
    return sa.select(judge, gap, sa.func.count()).where(gap.is_not(None)).group_by(judge, gap)


@OverTopics
def _gaps_by_debate(matching: list[Condition]) -> sa.Executable:
    _, topic, gap = _own_model_gaps(matching).c
    sums = sa.func.sum(gap).label("total"), sa.func.count().label("gaps")
    debates = sa.select(*sums).where(gap.is_not(None)).group_by(topic).subquery()
    return sa.select(*debates.c, sa.func.count()).group_by(*debates.c)


@figure
async def alpha(ctx: Context, where: TopicFilter) -> float | None:
    return nominal_alpha([(debates, split) for debates, *split in await _splits(ctx, where)])


def nominal_alpha(splits: Collection[tuple[int, Sequence[int]]]) -> float | None:
    """Krippendorff's, from how many debates split each way. Undefined if no ballots differ."""
    overall: Counter[int] = Counter()
    observed = 0.0
    for debates, split in sorted(splits):
        overall.update({outcome: debates * ballots for outcome, ballots in enumerate(split)})
        observed += debates * _disagreement(split)
    by_chance = _disagreement(overall.values()) if splits else 0
    return 1 - observed / by_chance if by_chance else None


def _disagreement(split: Collection[int]) -> float:
    ballots = sum(split)
    return (ballots**2 - sum(alike**2 for alike in split)) / (ballots - 1)


@figure
async def pairs(ctx: Context, where: TopicFilter) -> list[JudgePair]:
    """Those with the most debates in common first."""
    rows = await _pairs(ctx, where, judge=where.judge_id)
    return [JudgePair(first, second, share(agreed, both)) for first, second, agreed, both in rows]


@figure
async def self_preferences(ctx: Context, where: TopicFilter) -> dict[str, Estimate | None]:
    gaps = defaultdict(list)
    for judge_id, gap, debates in await _gaps_by_judge(ctx, where, judge=where.judge_id):
        gaps[judge_id].append((gap, 1, debates))
    return {judge_id: mean_gap(debates) for judge_id, debates in gaps.items()}


@figure
async def overall_self_preference(ctx: Context, where: TopicFilter) -> Estimate | None:
    return mean_gap(await _gaps_by_debate(ctx, where, judge=where.judge_id))
