"""Whether a judge can be trusted: its leanings, its confidence and, given the truth, its skill."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import sqlalchemy as sa
from sqlmodel import col

from rostra.models.engine.statements import param, unindexed
from rostra.models.enums import Outcome, Side
from rostra.models.tables import Ballot, Topic
from rostra.resolvers.analytics import agreement
from rostra.resolvers.analytics.estimates import Estimate, Mean, Pairs, Share, mean, share
from rostra.resolvers.analytics.matching import OverTopics, count_if, figure, total
from rostra.resolvers.analytics.results import ONE_SIDED, TWO_SIDED, by_judge
from rostra.resolvers.core.access import Condition, manages_topic
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter


@dataclass
class JudgeRecord:
    where: TopicFilter
    agent_id: str | None  # None for all judges together
    verdicts: int
    draws: int
    pro_share: Share | None
    longer_share: Share | None
    last_share: Share | None
    confidence: Mean | None
    tokens_input: Mean | None
    tokens_output: Mean | None
    accuracy: Share | None
    brier_score: Mean | None


@dataclass
class JudgeReport:
    where: TopicFilter
    overall: JudgeRecord
    by_judge: list[JudgeRecord]  # busiest first


_HAS_PANEL = col(Topic.ballot_count) > 1
_IS_PUBLISHED = col(Ballot.log_position).is_not(None)
# Each share, with the sums of its hits and of its misses.
_SHARES = {
    "pro_share": ("pro", "con"),
    "longer_share": ("longer", "shorter"),
    "last_share": ("last", "first"),
    "accuracy": ("right", "wrong"),
}


@cache
def _sums(read_scope: ReadScope) -> dict[str, sa.ColumnElement[Any]]:
    outcome, confidence = col(Ballot.outcome), col(Ballot.confidence)
    pro_chars, con_chars = col(Topic.pro_chars), col(Topic.con_chars)
    for_pro, for_con = outcome == Outcome.PRO, outcome == Outcome.CON

    def favours(pro: Condition, con: Condition) -> sa.ColumnElement[int]:
        return count_if(TWO_SIDED, (for_pro & pro) | (for_con & con))

    pro_longer, con_longer = pro_chars > con_chars, con_chars > pro_chars
    pro_last, con_last = (col(Topic.last_speaker) == side for side in (Side.PRO, Side.CON))
    # For anyone else, a narrow filter would give a topic's answer away.
    truth = sa.case((manages_topic(read_scope), Topic.expected_outcome))
    right = outcome == truth  # null unless both are known
    miss = sa.case((right, 1 - confidence), (~right, confidence))
    return {
        "verdicts": sa.func.count(),
        "in_panels": count_if(_HAS_PANEL),
        "draws": count_if(outcome == Outcome.DRAW),
        # Ruling against a side that never spoke is no sign of any leaning.
        "pro": count_if(for_pro, ~ONE_SIDED),
        "con": count_if(for_con, ~ONE_SIDED),
        "longer": favours(pro_longer, con_longer),
        "shorter": favours(con_longer, pro_longer),
        "last": favours(pro_last, con_last),
        "first": favours(con_last, pro_last),
        "confidence": total(confidence),
        "with_confidence": sa.func.count(confidence),
        # A judge that sends no token counts is recorded as 0, which is not a measurement.
        "input": total(Ballot.tokens_input),
        "with_input": count_if(col(Ballot.tokens_input) > 0),
        "output": total(Ballot.tokens_output),
        "with_output": count_if(col(Ballot.tokens_output) > 0),
        "right": count_if(right),
        "wrong": count_if(~right),
        "squared_miss": total(miss * miss),
        "forecasts": sa.func.count(miss),
    }


@cache
def _by_judge(read_scope: ReadScope) -> OverTopics:
    judge = unindexed(Ballot.judge_agent_id)
    counted = _IS_PUBLISHED & by_judge(param("judge"), Ballot)
    return OverTopics(
        lambda matching: (
            sa.select(judge, *_sums(read_scope).values())
            .select_from(Ballot)
            .join(Topic, col(Topic.id) == Ballot.topic_id)
            .where(counted, *matching)
            .group_by(judge)
        )
    )


@cache
def _pairs(read_scope: ReadScope) -> OverTopics:
    """Twice the `Pairs` of each share, over the debates that have several ballots."""

    def build(matching: list[Condition]) -> sa.Executable:
        sums = [
            _sums(read_scope)[name].label(f"n_{name}") for both in _SHARES.values() for name in both
        ]
        debates = (
            sa.select(*sums)
            .join_from(Topic, Ballot, col(Ballot.topic_id) == Topic.id)
            .where(_HAS_PANEL, _IS_PUBLISHED, *matching)
            .group_by(col(Topic.id))
            .subquery()
        )
        counts = ((debates.c[f"n_{hit}"], debates.c[f"n_{miss}"]) for hit, miss in _SHARES.values())
        doubled = (each for a, b in counts for each in (a * (a - 1), 2 * a * b, b * (b - 1)))
        return sa.select(*map(total, doubled))

    return OverTopics(build)


@figure
async def judges(ctx: Context, where: TopicFilter) -> JudgeReport:
    names = list(_sums(ctx.caller.read_scope))
    rows = await _by_judge(ctx.caller.read_scope)(ctx, where, judge=where.judge_id)
    sums = {agent_id: dict(zip(names, row, strict=True)) for agent_id, *row in rows}
    overall = {name: sum(each[name] for each in sums.values()) for name in names}
    records = [_record(where, agent_id, each) for agent_id, each in sums.items()]
    records.sort(key=lambda record: (-record.verdicts, record.agent_id))
    pairs = {}
    if overall["in_panels"] and len(records) > 1:
        [doubled] = await _pairs(ctx.caller.read_scope)(ctx, where)
        counts = (int(each) // 2 for each in doubled)
        pairs = {name: Pairs(*islice(counts, len(Pairs._fields))) for name in _SHARES}
    return JudgeReport(where, _record(where, None, overall, pairs), records)


async def self_preference(ctx: Context, record: JudgeRecord) -> Estimate | None:
    if record.agent_id is None:
        return await agreement.overall_self_preference(ctx, record.where)
    return (await agreement.self_preferences(ctx, record.where)).get(record.agent_id)


def _record(
    where: TopicFilter,
    agent_id: str | None,
    sums: Mapping[str, Any],
    pairs: Mapping[str, Pairs] = {},
) -> JudgeRecord:
    shares = {
        name: share(sums[hit], sums[hit] + sums[miss], pairs.get(name))
        for name, (hit, miss) in _SHARES.items()
    }
    return JudgeRecord(
        where,
        agent_id,
        verdicts=sums["verdicts"],
        draws=sums["draws"],
        confidence=mean(sums["confidence"], sums["with_confidence"]),
        tokens_input=mean(sums["input"], sums["with_input"]),
        tokens_output=mean(sums["output"], sums["with_output"]),
        brier_score=mean(sums["squared_miss"], sums["forecasts"]),
        **shares,
    )
