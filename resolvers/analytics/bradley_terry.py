"""Ratings from who beat whom: P(pro wins) = 1 / (1 + 10^(-(pro - con + advantage) / 400))."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rostra.resolvers.analytics.estimates import Z95, Interval

Floats = NDArray[np.float64]

AVERAGE = 1000
POINTS_PER_LOGIT = 400 / math.log(10)


@dataclass(frozen=True)
class Fit:
    """Each agent's strength, then pro's advantage, in points from zero; and their covariance."""

    points: Floats
    covariance: Floats

    def rating(self, agent: int) -> Interval:
        return _interval(AVERAGE + self.points[agent], self.covariance[agent, agent])

    def lead(self, agent: int, over: int) -> Interval:
        c = self.covariance
        variance = c[agent, agent] + c[over, over] - 2 * c[agent, over]
        return _interval(self.points[agent] - self.points[over], variance)

    @property
    def pro_advantage(self) -> Interval:
        return _interval(self.points[-1], self.covariance[-1, -1])


def prior_spread(debates: Floats) -> Floats:
    """The standard deviation, in points, of the normal prior on a figure with so many debates.

    No one width would do. A first win must not count for a thousand points, and yet a record of
    99 to 1, which says little about how far ahead an agent is, must move by less than 5.
    """
    return np.asarray(400 + 20 * np.minimum(debates, 100))


def fit(agents: int, pairings: ArrayLike, *, side_term: bool = True, prior: bool = True) -> Fit:
    """Each pairing is (pro, con, wins for pro, wins for con, draws); agents count from zero."""
    model = _Model(agents, np.asarray(pairings, dtype=np.int64).reshape(-1, 5), side_term)
    precision = prior * (POINTS_PER_LOGIT / prior_spread(model.experience())) ** 2
    if not side_term:
        precision[-1] = 1

    # The data cannot see a shift of every strength at once. So the prior is on distances from the
    # mean, and a term of its own pins the mean to zero. Its share of the inverse is removed below.
    mean = np.append(np.full(agents, agents**-0.5), 0)
    pin = np.outer(mean, mean)
    centre = np.eye(agents + 1) - pin
    penalty = (centre * precision) @ centre + pin

    def loss(logits: Floats) -> float:
        return model.loss(logits) + float(logits @ penalty @ logits) / 2

    logits = np.zeros(agents + 1)
    for _ in range(100):
        gradient = model.gradient(logits) + penalty @ logits
        step = np.linalg.solve(model.information(logits) + penalty, gradient)
        # Newton's method can overshoot a lopsided record, but not once its steps are short.
        while np.abs(step).max() > 0.1 and loss(logits - step) > loss(logits):
            step /= 2
        logits -= step
        if np.abs(step).max() < 1e-7:
            break

    information = model.information(logits) / model.dispersion(logits)
    covariance = np.linalg.inv(information + penalty) - pin
    return Fit(logits * POINTS_PER_LOGIT, covariance * POINTS_PER_LOGIT**2)


class _Model:
    """A logistic regression in which a pairing has +1 for pro, -1 for con and +1 for the side."""

    def __init__(self, agents: int, pairings: NDArray[np.int64], side_term: bool) -> None:
        pro, con, wins, losses, self.draws = pairings.T
        self.size = agents + 1
        self.debates = wins + losses + self.draws
        self.score = wins + self.draws / 2
        self.terms = [(pro, 1), (con, -1)]
        if side_term:
            self.terms.append((np.full_like(pro, agents), 1))

    def experience(self) -> Floats:
        """How many debates each figure rests on."""
        return np.asarray(sum(np.bincount(each, self.debates, self.size) for each, _ in self.terms))

    def margin(self, logits: Floats) -> Floats:
        return np.asarray(sum(sign * logits[column] for column, sign in self.terms))

    def loss(self, logits: Floats) -> float:
        margin = self.margin(logits)
        return float(self.debates @ np.logaddexp(0, margin) - self.score @ margin)

    def gradient(self, logits: Floats) -> Floats:
        excess = self.debates * _logistic(self.margin(logits)) - self.score
        return np.asarray(
            sum(np.bincount(column, sign * excess, self.size) for column, sign in self.terms)
        )

    def variance(self, logits: Floats) -> Floats:
        margin = self.margin(logits)
        return np.asarray(self.debates * _logistic(margin) * _logistic(-margin))

    def information(self, logits: Floats) -> Floats:
        variance = self.variance(logits)
        matrix = np.zeros((self.size, self.size))
        for row, row_sign in self.terms:
            for column, column_sign in self.terms:
                np.add.at(matrix, (row, column), row_sign * column_sign * variance)
        return matrix

    def dispersion(self, logits: Floats) -> float:
        """How much of a coin toss's variance is left, given that some debates are drawn.

        A score of 0, 1/2 or 1 has variance p(1 - p) - P(draw) / 4. Without this, intervals are too
        wide wherever judges often call a draw. The ten imagined decisive debates, and the floor,
        keep a few early draws from passing for certainty.
        """
        return max(0.25, 1 - float(self.draws.sum() / (4 * self.variance(logits).sum() + 10)))


def _logistic(x: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -x)))


def _interval(value: float, variance: float) -> Interval:
    margin = Z95 * math.sqrt(max(variance, 0))
    return Interval(float(value), float(value - margin), float(value + margin))
