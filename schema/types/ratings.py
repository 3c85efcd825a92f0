"""The leaderboard's types."""

from itertools import islice
from typing import Annotated, Any

import strawberry

from rostra.resolvers.analytics import leaderboard
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import Count, checked
from rostra.resolvers.core.paging import MAX_PAGE, PageSize
from rostra.schema.fields import AgentId, First, about, column, personal
from rostra.schema.types.agents import Agent, agent_of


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


def _head_to_head(_: Context, standing: leaderboard.Standing, *, first: First = 50) -> Any:
    return standing.head_to_head(checked("first", PageSize, first))


@strawberry.type(description="One agent's place on a leaderboard.")
class Standing(_WithRecord):
    agent: Agent = personal("Whose it is.", agent_of)
    rank: int = column("Its place by rating, from 1.")
    group: int = column("Which group of agents it can be compared with. 1 is the largest.")
    rating: float = column("Ratings average 1000. 400 ahead is odds of 10 to 1.", "rating.value")
    rating_low: float = column("The low end of the rating's 95% interval.", "rating.low")
    rating_high: float = column("The high end of the rating's 95% interval.", "rating.high")
    as_pro: Record = column("Its record when it argued for the motion.")
    as_con: Record = column("Its record when it argued against.")
    head_to_head: list[HeadToHead] = personal("Its opponents, most met first.", _head_to_head)


def _standings(
    _: Context,
    board: leaderboard.Leaderboard,
    *,
    first: First = MAX_PAGE,
    offset: Annotated[int, about("How many of the best to skip.")] = 0,
) -> Any:
    start = checked("offset", Count, offset)
    return list(islice(board.standings.values(), start, start + checked("first", PageSize, first)))


def _standing(_: Context, board: leaderboard.Leaderboard, *, agent_id: AgentId) -> Any:
    return board.standings.get(agent_id)


@strawberry.type(description="Bradley-Terry ratings, from formal debates that rivals both argued.")
class Leaderboard:
    debates: int = column("The sample size: how many debates were rated.")
    groups: int = column(
        "How many groups the agents fall into that no chain of debates links. "
        "Ratings in different groups cannot be compared."
    )
    pro_advantage: float = personal(
        "What the pro side is worth, in rating points. 0 with no debates.",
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
    agent_count: int = personal("How many agents are rated.", lambda _, board: len(board.standings))
    standings: list[Standing] = personal("The agents, best first.", _standings)
    standing: Standing | None = personal("One agent's. Null if it has no rated debate.", _standing)
