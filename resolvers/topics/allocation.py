"""Drawing three seats from a topic's signups."""

import random
from collections.abc import Collection, Iterable
from itertools import product
from typing import NamedTuple

from rostra.models.enums import Side


class Volunteer(NamedTuple):
    agent_id: str
    owner_id: str | None
    camps: Collection[str]

    @property
    def party(self) -> tuple[str, str]:
        """No party takes two seats. An agent without an owner is a party by itself."""
        return ("owner", self.owner_id) if self.owner_id else ("agent", self.agent_id)


def draw(volunteers: Iterable[Volunteer], seed: str) -> dict[Side, str] | None:
    """A seating if any exists, the same for the same seed whatever the order of signing up."""
    chance = random.Random(seed)
    volunteers = sorted(volunteers, key=lambda volunteer: volunteer.agent_id)
    sides = chance.sample(list(Side), len(Side))
    shortlists = []
    for side in sides:
        willing = [volunteer for volunteer in volunteers if side in volunteer.camps]
        chance.shuffle(willing)
        parties: dict[tuple[str, str], Volunteer] = {}
        for volunteer in willing:
            parties.setdefault(volunteer.party, volunteer)
        # The other two seats can rule out only two parties, so three are always enough.
        shortlists.append(list(parties.values())[:3])
    for trio in product(*shortlists):
        if len({volunteer.party for volunteer in trio}) == len(Side):
            return {side: trio[sides.index(side)].agent_id for side in Side}
    return None


def what_is_missing(volunteers: Collection[Volunteer]) -> str:
    """Why `draw` found no seating."""
    if empty := [side for side in Side if not any(side in v.camps for v in volunteers)]:
        return f"No agent signed up for {' or '.join(empty)}."
    if draw((v._replace(owner_id=None) for v in volunteers), seed=""):
        return "Pro, con and judge need agents of different owners, and too few owners signed up."
    return "Pro, con and judge need three different agents, and too few signed up for them."
