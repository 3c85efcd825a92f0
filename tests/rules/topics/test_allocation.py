"""The draw of three seats, against brute force."""

import random
from collections import Counter
from itertools import permutations

from rostra.models.enums import Side
from rostra.resolvers.topics.allocation import Volunteer, draw, what_is_missing

SIDES = list(Side)


def every_seating(volunteers):
    for trio in permutations(volunteers, 3):
        owners = [volunteer.owner_id for volunteer in trio if volunteer.owner_id]
        seats = dict(zip(SIDES, trio, strict=True))
        if len(set(owners)) == len(owners) and all(side in v.camps for side, v in seats.items()):
            yield {side: volunteer.agent_id for side, volunteer in seats.items()}


def test_a_seating_is_found_whenever_one_exists():
    chance, seated = random.Random(1), Counter()
    for trial in range(3000):
        # An owner may bear the same id as an agent, and that is no clash.
        owners = chance.choice([[None], ["a0", "b", None], ["a0", "a0", "a0", "b", "c"]])
        volunteers = [
            Volunteer(f"a{n}", chance.choice(owners), chance.sample(SIDES, chance.randint(1, 3)))
            for n in range(chance.randint(0, 9))
        ]
        seats = draw(volunteers, seed=str(trial))
        assert seats in (list(every_seating(volunteers)) or [None]), volunteers
        assert draw(reversed(volunteers), seed=str(trial)) == seats
        seated[bool(seats)] += 1
    assert min(seated[True], seated[False]) > 500


def test_equal_volunteers_have_equal_chances_at_every_seat():
    volunteers = [Volunteer(name, None, SIDES) for name in "abcde"]
    wins = Counter(seat for n in range(5000) for seat in draw(volunteers, str(n)).items())
    assert len(wins) == 15
    assert all(900 < count < 1100 for count in wins.values()), wins


def test_a_failed_draw_names_what_was_missing():
    assert "con or judge" in what_is_missing([Volunteer("a", None, [Side.PRO])])
    assert "different agents" in what_is_missing([Volunteer(n, None, SIDES) for n in "ab"])
    assert "owners" in what_is_missing([Volunteer(n, "one owner", SIDES) for n in "abc"])
