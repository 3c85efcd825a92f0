"""Figures that carry their sample size. With no sample there is no figure, rather than a zero."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

Z95 = NormalDist().inv_cdf(0.975)

_T95 = {1: 12.706205, 2: 4.302653, 3: 3.182446, 4: 2.776445, 5: 2.570582}


class Interval(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Share:
    value: float
    low: float
    high: float
    count: int
    sample: int


@dataclass(frozen=True)
class Mean:
    value: float
    sample: int


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    sample: int


def around(value: float, margin: float) -> Interval:
    return Interval(value, value - margin, value + margin)


def t95(freedom: int) -> float:
    """How many standard errors a 95% interval spans each way, by Student's t, to within 0.0002."""
    z = Z95
    cornish_fisher = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return _T95.get(freedom) or sum(term / freedom**i for i, term in enumerate(cornish_fisher))


class Pairs(NamedTuple):
    """The pairs of trials that were made in one debate, and so are not independent."""

    hits: int = 0
    mixed: int = 0
    misses: int = 0


def share(count: float, sample: float, pairs: Pairs | None = None) -> Share | None:
    """A proportion with Wilson's 95% interval, which stays honest near 0 and 1."""
    if not sample:
        return None
    value = count / sample
    size = sample / _design_effect(value, sample, pairs) if pairs else sample
    centre = value * size + Z95**2 / 2
    margin = Z95 * math.sqrt(size * value * (1 - value) + Z95**2 / 4)
    low, high = ((centre + offset) / (size + Z95**2) for offset in (-margin, margin))
    return Share(value, low if count else 0, high if count < sample else 1, int(count), int(sample))


def _design_effect(value: float, sample: float, pairs: Pairs) -> float:
    """How many of these trials are worth one independent trial."""
    if value in (0, 1):  # all agree, so a debate tells no more than one of its trials
        return 1 + 2 * sum(pairs) / sample
    odds = value / (1 - value)
    return max(1, 1 + 2 * (pairs.hits / odds - pairs.mixed + pairs.misses * odds) / sample)


def mean(total: float, sample: float) -> Mean | None:
    return Mean(total / sample, int(sample)) if sample else None


def mean_gap(debates: Collection[tuple[float, int, int]]) -> Estimate | None:
    """The mean of gaps from -1 to 1, of which those in one debate are not independent.

    Each item is a debate's total gap, how many gaps that is, and how many debates are like it.
    """
    count = sum(alike for _, _, alike in debates)
    if not count:
        return None
    sample = sum(gaps * alike for _, gaps, alike in debates)
    value = sum(total * alike for total, _, alike in debates) / sample
    if count == 1:
        return Estimate(value, -1, 1, sample)
    # One imagined full gap keeps a few equal values from passing for certainty.
    squares = 1 + sum((total - value * gaps) ** 2 * alike for total, gaps, alike in debates)
    margin = t95(count - 1) * math.sqrt(squares * count / (count - 1)) / sample
    return Estimate(value, max(-1, value - margin), min(1, value + margin), sample)
