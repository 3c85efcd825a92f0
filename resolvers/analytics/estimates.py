"""Figures that carry their sample size. With no sample there is no figure, rather than a zero."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

Z95 = NormalDist().inv_cdf(0.975)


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


def share(count: float, sample: float) -> Share | None:
    """A proportion with Wilson's 95% interval, which stays honest near 0 and 1."""
    if not sample:
        return None
    value = count / sample
    centre = count + Z95**2 / 2
    margin = Z95 * math.sqrt(count * (1 - value) + Z95**2 / 4)
    low, high = ((centre + offset) / (sample + Z95**2) for offset in (-margin, margin))
    return Share(value, low if count else 0, high if count < sample else 1, int(count), int(sample))


def mean(total: float, sample: float) -> Mean | None:
    return Mean(total / sample, int(sample)) if sample else None
