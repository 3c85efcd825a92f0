"""Whether a judge can be trusted: its leanings, its confidence and, given the truth, its skill."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlmodel import col

from rostra.models.enums import Outcome, TopicStatus
from rostra.models.tables import Topic
from rostra.resolvers.analytics.estimates import Mean, Share, mean, share
from rostra.resolvers.analytics.matching import OverTopics, count_if, total
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter


@dataclass
class JudgeRecord:
    agent_id: str | None  # None for all judges together
    verdicts: int
    draws: int
    pro_share: Share | None
    longer_share: Share | None
    confidence: Mean | None
    tokens_input: Mean | None
    tokens_output: Mean | None
    accuracy: Share | None
    brier_score: Mean | None


@dataclass
class JudgeReport:
    overall: JudgeRecord
    by_judge: list[JudgeRecord]  # busiest first


def _sums() -> dict[str, sa.ColumnElement[Any]]:
    outcome, confidence = col(Topic.outcome), col(Topic.confidence)
    pro_chars, con_chars = col(Topic.pro_chars), col(Topic.con_chars)
    for_pro, for_con = outcome == Outcome.PRO, outcome == Outcome.CON
    # Ruling against a side that never spoke is no sign of a taste for length.
    pro_longer = (pro_chars > con_chars) & (con_chars > 0)
    con_longer = (con_chars > pro_chars) & (pro_chars > 0)
    right = outcome == Topic.expected_outcome  # null unless both are known
    miss = sa.case((right, 1 - confidence), (~right, confidence))
    return {
        "verdicts": sa.func.count(),
        "pro": count_if(for_pro),
        "con": count_if(for_con),
        "draws": count_if(outcome == Outcome.DRAW),
        "longer": count_if((for_pro & pro_longer) | (for_con & con_longer)),
        "shorter": count_if((for_pro & con_longer) | (for_con & pro_longer)),
        "confidence": total(confidence),
        "with_confidence": sa.func.count(confidence),
        # A judge that sends no token counts is recorded as 0, which is not a measurement.
        "input": total(Topic.tokens_input),
        "with_input": count_if(col(Topic.tokens_input) > 0),
        "output": total(Topic.tokens_output),
        "with_output": count_if(col(Topic.tokens_output) > 0),
        "right": count_if(right),
        "with_truth": sa.func.count(right),
        "squared_miss": total(miss * miss),
        "forecasts": sa.func.count(miss),
    }


_SUMS = _sums()


@OverTopics
def _by_judge(matching: list[Condition]) -> sa.Executable:
    return (
        sa.select(col(Topic.judge_agent_id), *_SUMS.values())
        .where(col(Topic.status) == TopicStatus.COMPLETED, *matching)
        .group_by(col(Topic.judge_agent_id))
    )


async def judges(ctx: Context, where: TopicFilter) -> JudgeReport:
    sums = {agent_id: row for agent_id, *row in await _by_judge(ctx, where) if agent_id}
    overall = [sum(row[column] for row in sums.values()) for column in range(len(_SUMS))]
    records = [_record(ctx, agent_id, row) for agent_id, row in sums.items()]
    records.sort(key=lambda record: (-record.verdicts, record.agent_id))
    return JudgeReport(_record(ctx, None, overall), records)


def _record(ctx: Context, agent_id: str | None, row: Sequence[Any]) -> JudgeRecord:
    sums = dict(zip(_SUMS, row, strict=True))
    knows_truth = ctx.caller.is_system  # else a narrow filter would give a topic's answer away
    return JudgeRecord(
        agent_id,
        verdicts=sums["verdicts"],
        draws=sums["draws"],
        pro_share=share(sums["pro"], sums["pro"] + sums["con"]),
        longer_share=share(sums["longer"], sums["longer"] + sums["shorter"]),
        confidence=mean(sums["confidence"], sums["with_confidence"]),
        tokens_input=mean(sums["input"], sums["with_input"]),
        tokens_output=mean(sums["output"], sums["with_output"]),
        accuracy=share(sums["right"], sums["with_truth"]) if knows_truth else None,
        brier_score=mean(sums["squared_miss"], sums["forecasts"]) if knows_truth else None,
    )
