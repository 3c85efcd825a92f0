"""What a leaderboard holds. It keeps no fit, whose matrices can take 64 MB."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from rostra.resolvers.analytics.estimates import Estimate, Interval, around
from rostra.resolvers.analytics.matching import Window
from rostra.resolvers.search.filters import TopicFilter

if TYPE_CHECKING:
    from rostra.resolvers.analytics.matrices import Floats, Ints

SWEEP = 10


class Record(NamedTuple):
    wins: int = 0
    losses: int = 0
    draws: int = 0

    @property
    def debates(self) -> int:
        return self.wins + self.losses + self.draws


class HeadToHead(NamedTuple):
    opponent_id: str
    record: Record
    lead: Interval
    swept: bool

    @property
    def told_apart(self) -> bool:
        """A clean sweep bounds a lead from one side only, unlike a symmetric interval."""
        return self.lead.low > 0 or self.lead.high < 0 or self.swept


class Group(NamedTuple):
    """Agents that some chain of debates links, in the order of their fit."""

    number: int
    agent_ids: Sequence[str]
    ranks: "Ints"
    where: TopicFilter

    def head_to_head(self, meeting: Sequence[int], lead: Sequence[float]) -> HeadToHead:
        """From a row of a standing's `opponents`, and one of its `leads`."""
        opponent, *record, swept = meeting
        return HeadToHead(self.agent_ids[opponent], Record(*record), around(*lead), bool(swept))


@dataclass(eq=False, slots=True)
class Standing:
    group: Group
    index: int  # in its group
    rating: Interval
    as_pro: Record
    as_con: Record
    forfeits: int
    motions: int
    opponents: "Ints"  # a row for each, most met first: index, wins, losses, draws, 1 if a sweep
    leads: "Floats"  # over each of them: the lead, and its interval's margin
    next_below: HeadToHead | None = None  # in its group

    @property
    def agent_id(self) -> str:
        return self.group.agent_ids[self.index]

    @property
    def rank(self) -> int:
        return int(self.group.ranks[self.index])

    @property
    def record(self) -> Record:
        return Record(*map(sum, zip(self.as_pro, self.as_con, strict=True)))

    @property
    def opponent_count(self) -> int:
        return len(self.opponents)

    def head_to_head(self, window: Window, to_rank: int | None = None) -> list[HeadToHead]:
        opponents, leads = self.opponents, self.leads
        if to_rank is not None:
            wanted = self.group.ranks[opponents[:, 0]] <= to_rank
            opponents, leads = opponents[wanted], leads[wanted]
        rows = zip(window.of(opponents).tolist(), window.of(leads).tolist(), strict=True)
        return [self.group.head_to_head(*row) for row in rows]


@dataclass(frozen=True)
class Leaderboard:
    debates: int = 0
    unrated: int = 0
    unrated_agents: int = 0
    motions: int = 0
    groups: int = 0
    pro_advantage: Interval | None = None
    length_effect: Estimate | None = None
    standings: Mapping[str, Standing] = field(default_factory=dict)  # best first
