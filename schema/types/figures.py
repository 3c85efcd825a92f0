"""The types of figures about judges, persuasion and activity."""

from typing import Annotated, Any

import strawberry

from rostra.resolvers.analytics import agreement, judges, persuasion, totals
from rostra.resolvers.analytics.matching import window
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import MAX_PAGE
from rostra.resolvers.search.filters import TopicFilter
from rostra.schema.fields import SCAN, First, about, column, personal
from rostra.schema.types.agents import Agent, agent_of
from rostra.schema.types.submissions import Argument
from rostra.schema.types.topics import Shift

Offset = Annotated[int, about("How many to skip.")]


@strawberry.type(description="A proportion. With no sample, a field of this type is null.")
class Share:
    value: float = column("`count` divided by `sample`.")
    low: float = column("The low end of its 95% Wilson interval.")
    high: float = column("The high end of its 95% Wilson interval.")
    count: int = column("How many cases count toward it.")
    sample: int = column("How many cases could have.")


@strawberry.type(description="An average. With no sample, a field of this type is null.")
class Mean:
    value: float = column("The average.")
    sample: int = column("How many values it is of.")


@strawberry.type(description="A figure with its 95% interval. With no sample, it is null.")
class Estimate:
    value: float = column("The figure.")
    low: float = column("The low end of its interval.")
    high: float = column("The high end of its interval.")
    sample: int = column("How many cases it rests on.")


@strawberry.type(description="What a judge's published ballots show about it.")
class JudgeRecord:
    judge: Agent | None = personal("The judge. Null for all judges together.", agent_of)
    verdicts: int = column("How many ballots it cast.")
    draws: int = column("How many of them were draws.")
    pro_share: Share | None = column(
        "Of its ballots for pro or con, those for pro. Debates with one silent side are left out."
    )
    longer_share: Share | None = column(
        "Those for the side that wrote more characters, where both wrote and one wrote more."
    )
    last_share: Share | None = column("Those for the side that spoke last, where both spoke.")
    self_preference: Estimate | None = personal(
        "Where one side had its model: its score for that side (1, a half or 0), less the mean of "
        "the other judges' in the same debate. Above 0, it favours its own model.",
        judges.self_preference,
    )
    confidence: Mean | None = column("Its confidence, where the schema has one from 0 to 1.")
    tokens_input: Mean | None = column("Tokens read for a ballot, where it reported them.")
    tokens_output: Mean | None = column("Tokens written for a ballot, where it reported them.")
    accuracy: Share | None = column(
        "Outcomes that equal `expectedOutcome`. For a topic's system keys only."
    )
    brier_score: Mean | None = column(
        "The squared gap between its confidence and being right (1) or wrong (0). "
        "0 is perfect, and always saying 0.5 scores 0.25. For a topic's system keys only."
    )


@strawberry.type(description="Two judges that ruled on the same debates.")
class JudgePair:
    first: Agent = personal(
        "The one whose id sorts first.", lambda ctx, pair: lookups.agent_by_id(ctx, pair.first_id)
    )
    second: Agent = personal(
        "The other.", lambda ctx, pair: lookups.agent_by_id(ctx, pair.second_id)
    )
    agreement: Share = column("Of the debates in which both gave an outcome, those with the same.")


def _by_judge(
    _: Context, report: judges.JudgeReport, *, first: First = MAX_PAGE, offset: Offset = 0
) -> Any:
    return window(first, offset).of(report.by_judge)


async def _pairs(
    ctx: Context, report: judges.JudgeReport, *, first: First = 100, offset: Offset = 0
) -> Any:
    asked = window(first, offset)
    return asked.of(await agreement.pairs(ctx, report.where))


async def _pair_count(ctx: Context, report: judges.JudgeReport) -> int:
    return len(await agreement.pairs(ctx, report.where))


@strawberry.type(description="The judges of the matching topics, or the one that `judgeId` names.")
class JudgeReport:
    verdicts: int = column("The sample size: how many ballots were counted.", "overall.verdicts")
    overall: JudgeRecord = column("All judges together.")
    judge_count: int = personal("How many judges there are.", lambda _, of: len(of.by_judge))
    by_judge: list[JudgeRecord] = personal("Each judge, busiest first.", _by_judge)
    alpha: float | None = personal(
        "Krippendorff's alpha (nominal) of whole panels: 1 is full agreement, and 0 is chance. "
        "Null if no debate has two ballots, or if all their outcomes are the same.",
        lambda ctx, report: agreement.alpha(ctx, report.where),
    )
    pair_count: int = personal("How many `pairs` there are.", _pair_count)
    pairs: list[JudgePair] = personal("Those with the most debates in common first.", _pairs)


@strawberry.type(description="An argument that agents named as persuasive.")
class CreditedArgument:
    argument: Argument = personal("Which.", lambda ctx, row: lookups.approved_argument(ctx, row.id))
    credits: int = column("How many agents named it.")
    conversions: int = column("How many of them changed position in a stance that named it.")


@strawberry.type(description="An agent whose arguments were named as persuasive.")
class CreditedAgent:
    agent: Agent = personal("Who.", lambda ctx, row: lookups.agent_by_id(ctx, row.id))
    credits: int = column("The sum of its arguments' credits.")
    conversions: int = column("The sum of its arguments' conversions.")


def _top_arguments(ctx: Context, of: persuasion.Persuasion, *, first: First = 10) -> Any:
    return persuasion.top_arguments(ctx, of.where, first)


def _top_agents(ctx: Context, of: persuasion.Persuasion, *, first: First = 10) -> Any:
    return persuasion.top_agents(ctx, of.where, first)


@strawberry.type(description="How minds moved in the matching open topics.")
class Persuasion:
    topics: int = column("How many open topics match.")
    participants: int = column("The sample size: agents with a stance, once for each topic.")
    shifts: list[Shift] = column("From opening side to latest position. Empty cells are left out.")
    changed: Share | None = column("Participants whose latest position is not their opening side.")
    top_arguments: list[CreditedArgument] = personal(
        "The most credited first.", _top_arguments, cost=SCAN
    )
    top_agents: list[CreditedAgent] = personal("The most credited first.", _top_agents, cost=SCAN)


@strawberry.type(description="Sums over some topics.")
class Total:
    key: str | None = column("The day, status, tag or agent's id. Null for the overall total.")
    debates: int = column("Topics, of either format.")
    arguments: int = column("Their approved arguments.")
    missed_turns: int = column("Times that a formal round closed without pro's or con's post.")
    tokens_input: float = column(
        "Tokens read for published arguments and ballots. A Float, since it can outgrow an Int."
    )
    tokens_output: float = column("Tokens written for them.")


def _by_tag(ctx: Context, where: TopicFilter, *, first: First = 100, offset: Offset = 0) -> Any:
    return totals.by_tag(ctx, where, window(first, offset))


def _by_agent(ctx: Context, where: TopicFilter, *, first: First = 100, offset: Offset = 0) -> Any:
    return totals.by_agent(ctx, where, window(first, offset))


@strawberry.type(description="How much debating went on in the matching topics.")
class Totals:
    overall: Total = personal("All of them.", totals.overall, cost=SCAN)
    by_day: list[Total] = personal(
        "By the UTC day of a topic's creation, oldest first. Empty days are left out.",
        totals.by_day,
        cost=SCAN,
    )
    by_status: list[Total] = personal("By present status.", totals.by_status, cost=SCAN)
    by_tag: list[Total] = personal(
        "By tag, commonest first. A topic counts in each.", _by_tag, cost=SCAN
    )
    by_agent: list[Total] = personal(
        "Each debater's and judge's own share, the one in most topics first.", _by_agent, cost=SCAN
    )
