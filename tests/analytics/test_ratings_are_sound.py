"""The statistics, against published results, another library and simulation."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rostra.resolvers.analytics.bradley_terry import POINTS_PER_LOGIT, fit, prior_spread
from rostra.resolvers.analytics.estimates import mean, share
from tests.support import shared


def tournament(random, ratings, debates, advantage=30, draws=0.0):
    """One pairing for each debate. Draws leave each side's expected score as it was."""
    pro = random.integers(len(ratings), size=debates)
    con = (pro + random.integers(1, len(ratings), size=debates)) % len(ratings)
    score = 1 / (1 + 10 ** (-(ratings[pro] - ratings[con] + advantage) / 400))
    drawn = 2 * draws * np.minimum(score, 1 - score)
    luck = random.random(debates)
    won, draw = luck < score - drawn / 2, luck > 1 - drawn
    return np.column_stack([pro, con, won, ~won & ~draw, draw])


def test_the_plain_fit_reproduces_published_scores():
    def rows(name):
        return [json.loads(line) for line in shared(f"data/{name}").read_bytes().splitlines()]

    published = rows("pairwise-published.jsonl")
    index = {row["name"]: number for number, row in enumerate(published)}
    pairings = [
        (index[row["a"]], index[row["b"]], *(row["winner"] == end for end in ("a", "b", "tie")))
        for row in rows("pairwise.jsonl")
    ]
    fitted = fit(len(index), pairings, side_term=False, prior=False)
    scores = 10 ** (fitted.points[:-1] / 400)
    assert scores / scores.sum() == pytest.approx([row["score"] for row in published], abs=1e-5)


@pytest.mark.parametrize(("debates", "draws"), [(400, 0), (400, 0.3), (20, 0)])
def test_the_full_fit_matches_statsmodels(debates, draws):
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    random = np.random.default_rng(1)
    pairings = tournament(random, random.normal(0, 150, 8), debates, draws=draws)
    pro, con, won, _, drawn = pairings.T
    design = np.column_stack([np.eye(8)[pro] - np.eye(8)[con], np.ones(debates)])
    spreads = prior_spread(np.abs(design).sum(axis=0)) / POINTS_PER_LOGIT
    # Eight free parameters give the nine figures: the last strength makes the mean zero.
    figures = np.delete(np.eye(9), 7, axis=1)
    figures[7, :7] = -1
    # In these coordinates the prior is a plain ridge.
    figures = figures @ np.linalg.inv(np.linalg.qr(figures / spreads[:, None]).R)
    model = GLM(won + drawn / 2, design @ figures, family=Binomial())
    theirs = model.fit_regularized(alpha=1 / debates, L1_wt=0).params

    fitted = fit(8, pairings)
    assert fitted.points == pytest.approx(figures @ theirs * POINTS_PER_LOGIT, abs=0.1)
    if not draws:
        covariance = figures @ np.linalg.inv(np.eye(8) - model.hessian(theirs)) @ figures.T
        margins = [fitted.rating(agent).high - fitted.rating(agent).value for agent in range(8)]
        errors = np.sqrt(covariance.diagonal()[:8]) * POINTS_PER_LOGIT
        assert margins == pytest.approx(1.959964 * errors, abs=0.1)


@pytest.mark.parametrize(
    ("agents", "debates", "draws"), [(12, 2000, 0), (12, 2000, 0.4), (6, 150, 0), (6, 150, 0.2)]
)
def test_intervals_hold_the_truth_95_times_in_100(agents, debates, draws):
    random = np.random.default_rng(2)
    held = {"rating": [], "lead": []}
    for _ in range(2400 // agents):
        truth = random.normal(0, 120, agents)
        truth -= truth.mean()
        fitted = fit(agents, tournament(random, truth, debates, draws=draws))
        for agent in range(agents):
            other = (agent + 1) % agents
            rating, lead = fitted.rating(agent), fitted.lead(agent, other)
            held["rating"].append(rating.low <= 1000 + truth[agent] <= rating.high)
            held["lead"].append(lead.low <= truth[agent] - truth[other] <= lead.high)
    assert 0.93 <= np.mean(held["rating"]) <= 0.97
    assert 0.93 <= np.mean(held["lead"]) <= 0.97


@pytest.mark.parametrize("wins", [55, 75, 90, 99])
def test_the_prior_moves_a_rating_from_100_debates_by_under_5_points(wins):
    field = [(a, b, 50, 50, 0) for a in range(1, 11) for b in range(1, 11) if a != b]
    pairings = [(0, 1, wins - 50, 100 - wins, 0), (1, 0, 0, 50, 0), *field]
    moved = fit(11, pairings).points - fit(11, pairings, prior=False).points
    assert abs(moved[0]) < 5


counts = st.integers(0, 3) | st.integers(0, 100_000)
pairing = st.tuples(st.integers(0, 7), st.integers(0, 7), counts, counts, counts)


@given(st.lists(pairing.filter(lambda p: p[0] != p[1]), max_size=20))
def test_any_results_give_finite_ratings_that_average_1000(pairings):
    fitted = fit(8, pairings)
    ratings = [fitted.rating(agent) for agent in range(8)]
    assert np.mean([rating.value for rating in ratings]) == pytest.approx(1000, abs=1e-3)
    assert all(-math.inf < r.low < r.value < r.high < math.inf for r in ratings)
    assert fit(8, pairings[::-1]).points == pytest.approx(fitted.points, abs=1e-2)


@given(st.integers(1, 500).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_shares_have_wilson_intervals(case):
    from statsmodels.stats.proportion import proportion_confint

    ours = share(*case)
    assert (ours.low, ours.high) == pytest.approx(proportion_confint(*case, method="wilson"))
    assert 0 <= ours.low <= ours.value <= ours.high <= 1


def test_no_sample_gives_no_figure():
    assert share(0, 0) is None
    assert mean(0, 0) is None
