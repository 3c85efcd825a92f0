"""Ratings from who beat whom.

P(pro wins) = 1 / (1 + 10^(-(pro - con + advantage + length effect * length gap) / 400))

The figures are each agent's strength, then pro's advantage, then the length effect.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rostra.resolvers.analytics import matrices
from rostra.resolvers.analytics.estimates import Z95, Interval, around, t95
from rostra.resolvers.analytics.matrices import Floats, Ints

AVERAGE = 1000
POINTS_PER_LOGIT = 400 / math.log(10)
FEWEST_MOTIONS = 5  # with fewer, their spread says nothing
SIDE, LENGTH = -2, -1


class Debates(NamedTuple):
    """Agents and motions are numbers from zero."""

    pro: Ints
    con: Ints
    score: Floats  # pro's, from 0 to 1
    motion: Ints
    length_gap: Floats  # all zero for a fit without that control


@dataclass(frozen=True)
class Fit:
    logits: Floats
    inverse: Floats  # of the curvature
    dispersion: float
    # The upper triangle of the covariance clustered by motion, times its t squared.
    clustered: Floats | None

    def rating(self, agent: int) -> Interval:
        value, low, high = self.figure(agent)
        return Interval(AVERAGE + value, AVERAGE + low, AVERAGE + high)

    def figure(self, index: int) -> Interval:
        return around(float(self.logits[index]) * POINTS_PER_LOGIT, float(self._margins[index]))

    def leads(self, agent: Ints, over: Ints) -> Floats:
        """A row for each pair: the lead in points, and how far its interval reaches each way."""
        a, b = np.minimum(agent, over), np.maximum(agent, over)
        margin = self._margin(lambda c: c[a, a] + c[b, b] - 2 * c[a, b])
        return np.column_stack(
            [(self.logits[agent] - self.logits[over]) * POINTS_PER_LOGIT, margin]
        )

    @cached_property
    def _margins(self) -> Floats:
        return self._margin(np.diagonal)

    def _margin(self, variance_in: Callable[[Floats], Floats]) -> Floats:
        square = Z95**2 * self.dispersion * variance_in(self.inverse)
        by_motion = 0 if self.clustered is None else variance_in(self.clustered)
        return np.asarray(np.sqrt(np.maximum(square, by_motion)) * POINTS_PER_LOGIT)


def prior_spreads(agents: int, debates: Debates) -> Floats:
    """The standard deviation, in points, of the normal prior on each figure.

    No one width would do. A first win must not count for a thousand points, and yet a record of
    99 to 1, which says little about how far ahead an agent is, must move by less than 5.
    Pro's advantage starts tight, and loosens only with debates that tell side from skill.
    """
    design = _Design(agents, debates)
    evidence = _Information(design, np.ones(len(debates.pro))).diagonal
    evidence[LENGTH] = np.count_nonzero(debates.length_gap)
    spreads = 400 + 20 * np.minimum(evidence, 100)
    spreads[SIDE] = min(spreads[SIDE], 150 + 60 * design.swaps())
    return np.asarray(spreads)


def fit(agents: int, debates: Debates, spreads: Floats | None = None) -> Fit:
    """For agents that some chain of debates links."""
    spreads = prior_spreads(agents, debates) if spreads is None else spreads
    design, prior = _Design(agents, debates), _Prior((POINTS_PER_LOGIT / spreads) ** 2)
    logits = _most_likely(design, prior, debates.score)

    chance = _logistic(design.margins(logits))
    variance = chance * (1 - chance)
    dispersion = _dispersion(debates.score, variance)
    inverse = _Information(design, variance).matrix()
    prior.add_to(inverse, dispersion)
    matrices.invert(inverse)
    inverse[:agents, :agents] -= 1 / agents  # the share of the term that holds the mean at zero

    motions, motion = matrices.numbered(debates.motion)
    if len(motions) < FEWEST_MOTIONS:
        return Fit(logits, inverse, dispersion, None)
    clustered = matrices.sandwich(inverse, *design.pulls(motion, debates.score - chance))
    # The usual corrections for few clusters and for many figures.
    count, figures = len(chance), agents + int(debates.length_gap.any())
    clustered *= (
        t95(len(motions) - 1) ** 2
        * (len(motions) / (len(motions) - 1))
        * ((count - 1) / max(count - figures, count / 2))
    )
    return Fit(logits, inverse, dispersion, clustered)


class _Design:
    """The regression's matrix, a row for each debate: +1 for pro, -1 for con, 1, the length gap."""

    def __init__(self, agents: int, debates: Debates) -> None:
        self.agents, self.size = agents, agents + 2
        self.pro, self.con, self.gap = debates.pro, debates.con, debates.length_gap
        pairs, self.pair = matrices.numbered(self.pro * agents + self.con)
        self.pairs = np.divmod(pairs, agents)

    def margins(self, logits: Floats) -> Floats:
        return np.asarray(
            logits[self.pro] - logits[self.con] + logits[SIDE] + logits[LENGTH] * self.gap
        )

    def totals(self, values: Floats) -> Floats:
        """The transposed matrix times `values`."""
        totals = self.sums(self.pro, values) - self.sums(self.con, values)
        totals[SIDE], totals[LENGTH] = values.sum(), (values * self.gap).sum()
        return totals

    def pulls(self, motion: Ints, residuals: Floats) -> tuple[Ints, Ints, Floats]:
        """Entries whose sum is each motion's pull on each figure: motions, figures and values."""
        every = np.arange(motion.max() + 1)
        side, length = np.full_like(every, self.agents), np.full_like(every, self.agents + 1)
        on_side, on_length = (np.bincount(motion, residuals * x) for x in (1, self.gap))
        return (
            np.concatenate([motion, motion, every, every]),
            np.concatenate([self.pro, self.con, side, length]),
            np.concatenate([residuals, -residuals, on_side, on_length]),
        )

    def swaps(self) -> float:
        """How many debates' worth of the side term no choice of strengths can stand in for."""
        ones = np.ones(len(self.pro))
        only_agents = np.arange(self.size) < self.agents
        information = _Information(self, ones)
        as_pro = information.side * only_agents
        strengths = matrices.solve(
            lambda x: information.times(x) * only_agents, information.diagonal + 1, as_pro
        )
        return max(0.0, float(len(ones) - as_pro @ strengths))

    def sums(self, agent: Ints, values: Floats) -> Floats:
        return np.asarray(np.bincount(agent, values, self.size), float)


class _Information:
    """X'WX for the design X, kept as a weight for each pairing and the last two rows."""

    def __init__(self, design: _Design, weights: Floats) -> None:
        self._design = design
        self._weights = np.bincount(design.pair, weights).astype(float)
        self.side, self._length = design.totals(weights), design.totals(weights * design.gap)
        pro, con = design.pairs
        self.diagonal = design.sums(pro, self._weights) + design.sums(con, self._weights)
        self.diagonal[SIDE], self.diagonal[LENGTH] = self.side[SIDE], self._length[LENGTH]

    def times(self, vector: Floats) -> Floats:
        design, (pro, con) = self._design, self._design.pairs
        pulls = self._weights * (vector[pro] - vector[con])
        product = design.sums(pro, pulls) - design.sums(con, pulls)
        product += self.side * vector[SIDE] + self._length * vector[LENGTH]
        product[SIDE], product[LENGTH] = self.side @ vector, self._length @ vector
        return product

    def matrix(self) -> Floats:
        matrix, (pro, con) = np.diag(self.diagonal), self._design.pairs
        matrix[pro, con] -= self._weights
        matrix[con, pro] -= self._weights
        matrix[SIDE] = matrix[:, SIDE] = self.side
        matrix[LENGTH] = matrix[:, LENGTH] = self._length
        return matrix


class _Prior:
    """The data cannot see a shift of every strength at once.

    So the prior is on distances from the mean, and a term of its own holds the mean at zero.
    """

    def __init__(self, precision: Floats) -> None:
        self.precision = precision
        self.agents = len(precision) - 2

    def times(self, logits: Floats) -> Floats:
        agents = self.agents
        mean = logits[:agents].sum() / agents
        pull = self.precision * logits
        pull[:agents] -= mean * self.precision[:agents]
        pull[:agents] += mean - pull[:agents].sum() / agents
        return pull

    def add_to(self, matrix: Floats, weight: float) -> None:
        """Adds the matrix that `times` multiplies by. The term for the mean is not weighted."""
        agents, precision = self.agents, self.precision * weight
        matrix[np.diag_indices_from(matrix)] += precision
        shares = precision[:agents] / agents
        matrix[:agents, :agents] -= shares[:, None]
        matrix[:agents, :agents] -= shares - (shares.sum() + 1) / agents


def _most_likely(design: _Design, prior: _Prior, score: Floats) -> Floats:
    def loss(logits: Floats) -> float:
        margins = design.margins(logits)
        misfit = (np.logaddexp(0, margins) - score * margins).sum()
        return float(misfit + logits @ prior.times(logits) / 2)

    def newton_step(logits: Floats) -> Floats:
        chance = _logistic(design.margins(logits))
        information = _Information(design, chance * (1 - chance))
        return matrices.solve(
            lambda x: information.times(x) + prior.times(x),
            information.diagonal + prior.precision,
            design.totals(chance - score) + prior.times(logits),
        )

    logits = np.zeros(design.size)
    for _ in range(100):
        step = newton_step(logits)
        # Newton's method can overshoot a lopsided record, but not once its steps are short.
        while np.abs(step).max() > 0.5 and loss(logits - step) > loss(logits):
            step /= 2
        logits -= step
        if np.abs(step).max() < 1e-5:
            break
    return logits


def _dispersion(score: Floats, variance: Floats) -> float:
    """How much of a coin toss's variance is left, given that some debates are drawn or split.

    A score s from 0 to 1 has variance p(1 - p) - E[s(1 - s)]. Without this, intervals are too
    wide wherever judges often call a draw. The ten imagined decisive debates, and the floor,
    keep a few early draws from passing for certainty.
    """
    return max(0.25, 1 - float((score * (1 - score)).sum() / (variance.sum() + 10 / 4)))


def _logistic(x: Floats) -> Floats:
    return np.asarray((1 + np.tanh(x / 2)) / 2)
