"""The types of figures about judges, persuasion and activity."""

from typing import Any

import strawberry

from rostra.resolvers.analytics import judges, persuasion, totals
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import checked
from rostra.resolvers.core.paging import MAX_PAGE, PageSize
from rostra.resolvers.search.filters import TopicFilter
from rostra.schema.fields import SCAN, First, column, personal
from rostra.schema.types.agents import Agent, agent_of
from rostra.schema.types.submissions import Argument
from rostra.schema.types.topics import Shift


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


@strawberry.type(description="What a judge's verdicts show about it.")
class JudgeRecord:
    judge: Agent | None = personal("The judge. Null for all judges together.", agent_of)
    verdicts: int = column("How many verdicts it gave.")
    draws: int = column("How many of them were draws.")
    pro_share: Share | None = column("Of its verdicts for pro or con, those for pro.")
    longer_share: Share | None = column(
        "Those for the side that wrote more characters, where both wrote and one wrote more."
    )
    confidence: Mean | None = column("Its confidence, where the schema has one from 0 to 1.")
    tokens_input: Mean | None = column("Tokens read for a verdict, where it reported them.")
    tokens_output: Mean | None = column("Tokens written for a verdict, where it reported them.")
    accuracy: Share | None = column("Outcomes that equal `expectedOutcome`. For system keys only.")
    brier_score: Mean | None = column(
        "The squared gap between its confidence and being right (1) or wrong (0). "
        "0 is perfect, and always saying 0.5 scores 0.25. For system keys only."
    )


def _by_judge(_: Context, report: judges.JudgeReport, *, first: First = MAX_PAGE) -> Any:
    return report.by_judge[: checked("first", PageSize, first)]


@strawberry.type(description="The judges of the matching topics.")
class JudgeReport:
    verdicts: int = column("The sample size: how many verdicts were counted.", "overall.verdicts")
    overall: JudgeRecord = column("All judges together.")
    by_judge: list[JudgeRecord] = personal("Each judge, busiest first.", _by_judge)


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
    key: str | None = column("The day, status or tag. Null for the overall total.")
    debates: int = column("Topics, of either format.")
    arguments: int = column("Their approved arguments.")
    missed_turns: int = column("Times that a formal round closed without pro's or con's post.")
    tokens_input: float = column("Tokens that judges read. A Float, since it can outgrow an Int.")
    tokens_output: float = column("Tokens that judges wrote.")


def _by_tag(ctx: Context, where: TopicFilter, *, first: First = 100) -> Any:
    return totals.by_tag(ctx, where, first)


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
