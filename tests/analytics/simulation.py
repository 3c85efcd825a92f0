"""Tournaments with a planted truth, rated without a database so that hundreds are quick."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rostra.resolvers.analytics import ranking
from rostra.resolvers.analytics.results import Results
from rostra.resolvers.search.filters import TopicFilter


class Played(NamedTuple):
    pro: np.ndarray
    con: np.ndarray
    motion: np.ndarray
    pro_chars: np.ndarray
    con_chars: np.ndarray
    score: np.ndarray

    @property
    def length_gap(self):
        return (self.pro_chars - self.con_chars) / (self.pro_chars + self.con_chars)


def centred(random, agents, deviation=120):
    skill = random.normal(0, deviation, agents)
    return skill - skill.mean()


def round_robin(agents, motions, repeats=1):
    """Every pair debates every motion from both sides."""
    pro, con, motion, _ = np.indices((agents, agents, motions, repeats)).reshape(4, -1)
    return pro[pro != con], con[pro != con], motion[pro != con]


def at_random(random, agents, debates, motions=1):
    pro = random.integers(agents, size=debates)
    con = (pro + random.integers(1, agents, size=debates)) % agents
    return pro, con, random.integers(motions, size=debates)


def play(random, skill, schedule, *, by_motion=0, side=30, draws=0.0, wordy=None, for_length=0):
    """Skill varies `by_motion` points. Draws leave each side's expected score as it was."""
    pro, con, motion = schedule
    form = skill[:, None] + random.normal(0, by_motion, (len(skill), motion.max() + 1))
    wordy = np.ones(len(skill)) if wordy is None else np.asarray(wordy)
    lengths = [np.ceil(wordy[who] * random.lognormal(7, 0.4, len(who))) for who in (pro, con)]
    played = Played(pro, con, motion, *lengths, score=None)
    lead = form[pro, motion] - form[con, motion] + side + for_length * played.length_gap
    chance = 1 / (1 + 10 ** (-lead / 400))
    drawn, luck = 2 * draws * np.minimum(chance, 1 - chance), random.random(len(pro))
    return played._replace(score=(luck < chance - drawn / 2) + (luck > 1 - drawn) / 2)


def from_records(*records):
    """Each is (pro, con, wins for pro, wins for con, draws), on one motion."""
    rows = [
        (pro, con, 0, 1, 1, score)
        for pro, con, *counts in records
        for score, count in zip((1, 0, 0.5), counts, strict=True)
        for _ in range(count)
    ]
    return Played(*map(np.array, zip(*rows, strict=True)))


def rate(played, *, by_length=False):
    """The leaderboard. Its standings are found by their agents' numbers."""
    results = Results()
    results.add([[b"%a" % value for value in column.tolist()] for column in played])
    board = ranking.rank(results, TopicFilter(), 2000, by_length=by_length)
    return replace(board, standings={int(id): each for id, each in board.standings.items()})


def holds(interval, truth):
    return interval.low <= truth <= interval.high
