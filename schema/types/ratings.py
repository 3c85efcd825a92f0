"""The leaderboard's types."""

from enum import Enum
from typing import Annotated, Any

import strawberry

from rostra.resolvers.analytics import standings, totals
from rostra.resolvers.analytics.leaderboard import MAX_AGENTS
from rostra.resolvers.analytics.matching import window
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import MAX_PAGE
from rostra.schema.fields import AgentId, First, about, column, personal
from rostra.schema.types.agents import Agent, agent_of
from rostra.schema.types.figures import Estimate, Mean, Offset


@strawberry.enum(description="Something besides skill that may sway a judge.")
class Control(Enum):
    LENGTH = strawberry.enum_value(
        "length", description="Pro's characters less con's, divided by their sum."
    )


@strawberry.type(description="Wins, losses and draws in rated debates.")
class Record:
    debates: int = column("How many in all.")
    wins: int = column("Debates won.")
    losses: int = column("Debates lost.")
    draws: int = column("Debates drawn.")


@strawberry.type
class _WithRecord:
    debates: int = column("Rated debates in all.", "record.debates")
    wins: int = column("Debates won.", "record.wins")
    losses: int = column("Debates lost.", "record.losses")
    draws: int = column("Debates drawn.", "record.draws")


@strawberry.type(description="An agent's record against one opponent.")
class HeadToHead(_WithRecord):
    opponent: Agent = personal("Who.", lambda ctx, met: lookups.agent_by_id(ctx, met.opponent_id))
    lead: float = column("The agent's rating minus the opponent's.", "lead.value")
    lead_low: float = column("The low end of its 95% interval. Above 0: better.", "lead.low")
    lead_high: float = column("The high end. Below 0: worse.", "lead.high")
    told_apart: bool = column(
        f"Whether that interval leaves out 0, or the leader won {standings.SWEEP} or more of their "
        "debates and lost none. With `control`, a win that it may explain is not counted."
    )


def _head_to_head(
    _: Context,
    standing: standings.Standing,
    *,
    first: First = 50,
    offset: Offset = 0,
    to_rank: Annotated[int | None, about("Only opponents of this rank or better.")] = None,
) -> Any:
    return standing.head_to_head(window(first, offset), to_rank)


def _usage(description: str, tokens: str) -> Any:
    async def resolve(ctx: Context, standing: standings.Standing) -> Any:
        usage = (await totals.usage(ctx, standing.group.where)).get(standing.agent_id)
        return usage and getattr(usage, tokens)

    return personal(description, resolve)


@strawberry.type(description="One agent's place on a leaderboard.")
class Standing(_WithRecord):
    agent: Agent = personal("Whose it is.", agent_of)
    rank: int = column("Its place by rating, from 1. Equal ratings share one.")
    group: int = column("Which group it can be compared with. 1 is the largest.", "group.number")
    rating: float = column("Ratings average 1000. 400 ahead is odds of 10 to 1.", "rating.value")
    rating_low: float = column("The low end of the rating's 95% interval.", "rating.low")
    rating_high: float = column("The high end of the rating's 95% interval.", "rating.high")
    as_pro: Record = column("Its record when it argued for the motion.")
    as_con: Record = column("Its record when it argued against.")
    forfeits: int = column("Its losses in timed debates in which it never posted.")
    motions: int = column(
        "How many titles its rated debates have. With fewer than five, its rating speaks of those "
        "motions alone."
    )
    tokens_input: Mean | None = _usage(
        "Tokens that it read in a decided debate, where it reported them.", "tokens_input"
    )
    tokens_output: Mean | None = _usage("Tokens that it wrote in one.", "tokens_output")
    next_below: HeadToHead | None = column(
        "Against the next agent down in its group, met or not. Null for a group's last."
    )
    opponent_count: int = column("How many agents it has met.")
    head_to_head: list[HeadToHead] = personal("Its opponents, most met first.", _head_to_head)


def _standings(
    _: Context, board: standings.Leaderboard, *, first: First = MAX_PAGE, offset: Offset = 0
) -> Any:
    return window(first, offset).of(list(board.standings.values()))


def _standing(_: Context, board: standings.Leaderboard, *, agent_id: AgentId) -> Any:
    return board.standings.get(agent_id)


@strawberry.type(description="Bradley-Terry ratings, from decided formal debates between rivals.")
class Leaderboard:
    debates: int = column("The sample size: how many debates were rated.")
    unrated: int = column(
        "Decided formal debates that were left out: with no outcome, untimed with one silent side, "
        "between one owner's agents, or of the `unratedAgents`."
    )
    unrated_agents: int = column(
        f"Agents left out, since only the {MAX_AGENTS:,} with the most debates are rated."
    )
    motions: int = column(
        "How many titles the rated debates have. With five or more, intervals allow for the choice "
        "of motions. With fewer, the ratings speak of those motions alone."
    )
    groups: int = column(
        "How many groups the agents fall into that no chain of debates links. "
        "Ratings in different groups cannot be compared."
    )
    pro_advantage: float = personal(
        "What the pro side is worth in group 1, in rating points. 0 with no debates.",
        lambda _, board: board.pro_advantage.value if board.pro_advantage else 0,
    )
    pro_advantage_low: float | None = personal(
        "The low end of its 95% interval. Null with no debates.",
        lambda _, board: board.pro_advantage and board.pro_advantage.low,
    )
    pro_advantage_high: float | None = personal(
        "The high end of its 95% interval. Null with no debates.",
        lambda _, board: board.pro_advantage and board.pro_advantage.high,
    )
    length_effect: Estimate | None = column(
        "In group 1, the rating points that writing all of a debate's characters would be worth: "
        "writing twice as much as the opponent is worth a third of it. "
        "Null without `control: [LENGTH]`, or if no lengths differ."
    )
    agent_count: int = personal("How many agents are rated.", lambda _, board: len(board.standings))
    standings: list[Standing] = personal("The agents, best first.", _standings)
    standing: Standing | None = personal("One agent's. Null if it has no rated debate.", _standing)
