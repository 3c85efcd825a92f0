"""Who is best, and how sure we can be."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import col

from rostra.errors import TooLarge
from rostra.models.enums import Format, Outcome, TopicStatus
from rostra.models.tables import Agent, Topic
from rostra.resolvers.analytics.estimates import Interval
from rostra.resolvers.analytics.matching import OverTopics, count_if
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter

if TYPE_CHECKING:
    from rostra.resolvers.analytics.bradley_terry import Fit

MAX_AGENTS = 2000  # the fit's time grows with the cube of this, and its memory with the square

Pairing = tuple[str, str, int, int, int]  # pro, con, and pro's wins, losses and draws


@dataclass(slots=True)
class Record:
    wins: int = 0
    losses: int = 0
    draws: int = 0

    @property
    def debates(self) -> int:
        return self.wins + self.losses + self.draws

    def add(self, wins: int, losses: int, draws: int) -> None:
        self.wins += wins
        self.losses += losses
        self.draws += draws


class HeadToHead(NamedTuple):
    opponent_id: str
    record: Record
    lead: Interval


@dataclass(eq=False)
class Standing:
    agent_id: str
    fit: "Fit"
    index: int
    rank: int = 0
    group: int = 0
    record: Record = field(default_factory=Record)
    as_pro: Record = field(default_factory=Record)
    as_con: Record = field(default_factory=Record)
    against: dict["Standing", Record] = field(default_factory=lambda: defaultdict(Record))

    @property
    def rating(self) -> Interval:
        return self.fit.rating(self.index)

    def head_to_head(self, first: int) -> list[HeadToHead]:
        most_met = sorted(
            self.against, key=lambda other: (-self.against[other].debates, other.rank)
        )
        return [
            HeadToHead(other.agent_id, self.against[other], self.fit.lead(self.index, other.index))
            for other in most_met[:first]
        ]


@dataclass
class Leaderboard:
    debates: int = 0
    groups: int = 0
    pro_advantage: Interval | None = None
    standings: Mapping[str, Standing] = field(default_factory=dict)  # best first


@OverTopics
def _pairings(matching: list[Condition]) -> sa.Executable:
    seats = col(Topic.pro_agent_id), col(Topic.con_agent_id)
    pairings = (
        sa.select(*seats, *(count_if(col(Topic.outcome) == end).label(end) for end in Outcome))
        .where(
            col(Topic.status) == TopicStatus.COMPLETED,
            col(Topic.format) == Format.FORMAL,
            col(Topic.outcome).is_not(None),
            col(Topic.pro_chars) > 0,
            col(Topic.con_chars) > 0,
            *matching,
        )
        .group_by(*seats)
        .subquery()
    )
    pro, con = aliased(Agent), aliased(Agent)
    same_owner = sa.exists().where(
        col(pro.id) == pairings.c.pro_agent_id,
        col(con.id) == pairings.c.con_agent_id,
        col(pro.owner_id) == con.owner_id,
    )
    return sa.select(*pairings.c).where(~same_owner)


async def leaderboard(ctx: Context, where: TopicFilter) -> Leaderboard:
    pairings = await _pairings(ctx, where)
    return await asyncio.to_thread(_rate, pairings) if pairings else Leaderboard()


def _rate(pairings: list[Pairing]) -> Leaderboard:
    from rostra.resolvers.analytics import bradley_terry  # numpy would slow every start

    pairings = sorted(pairings)  # sums of floats depend on their order, and answers must not
    agent_ids = sorted({agent_id for pairing in pairings for agent_id in pairing[:2]})
    if len(agent_ids) > MAX_AGENTS:
        raise TooLarge(
            f"These debates have {len(agent_ids):,} agents, and a leaderboard rates at most "
            f"{MAX_AGENTS:,}. Narrow the filter, for instance to a tag or a range of dates."
        )
    index = {agent_id: number for number, agent_id in enumerate(agent_ids)}
    fit = bradley_terry.fit(len(index), [(index[p], index[c], *ends) for p, c, *ends in pairings])

    standings = {agent_id: Standing(agent_id, fit, index[agent_id]) for agent_id in agent_ids}
    for pro_id, con_id, wins, losses, draws in pairings:
        pro, con = standings[pro_id], standings[con_id]
        for record in (pro.record, pro.as_pro, pro.against[con]):
            record.add(wins, losses, draws)
        for record in (con.record, con.as_con, con.against[pro]):
            record.add(losses, wins, draws)

    # Rounding leaves agents with equal records in the order of their ids.
    ranked = sorted(standings.values(), key=lambda standing: -round(standing.rating.value, 3))
    for rank, standing in enumerate(ranked, start=1):
        standing.rank = rank
    groups = _groups(ranked)
    for number, group in enumerate(groups, start=1):
        for standing in group:
            standing.group = number
    debates = sum(standing.as_pro.debates for standing in ranked)
    return Leaderboard(debates, len(groups), fit.pro_advantage, {s.agent_id: s for s in ranked})


def _groups(standings: Sequence[Standing]) -> list[list[Standing]]:
    """The sets of agents that some chain of debates links, largest first."""
    groups = []
    unplaced = set(standings)
    for standing in standings:
        if standing in unplaced:
            unplaced.remove(standing)
            group = [standing]
            for member in group:
                met = unplaced.intersection(member.against)
                unplaced -= met
                group += met
            groups.append(group)
    return sorted(groups, key=len, reverse=True)
