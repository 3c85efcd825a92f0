"""The statistics, against published results, other libraries and simulation."""

import json
import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rostra.resolvers.analytics import matrices
from rostra.resolvers.analytics.agreement import nominal_alpha
from rostra.resolvers.analytics.bradley_terry import (
    LENGTH,
    POINTS_PER_LOGIT,
    SIDE,
    Debates,
    fit,
    prior_spreads,
)
from rostra.resolvers.analytics.estimates import around, mean, mean_gap, share, t95
from rostra.resolvers.analytics.matching import Window
from tests.analytics.simulation import (
    Played,
    at_random,
    centred,
    from_records,
    holds,
    play,
    rate,
    round_robin,
)
from tests.support import shared

FLAT = 1e6  # a prior so wide that it is none


@pytest.fixture
def random():
    return np.random.default_rng(1)


def debates_of(played, by_length=False):
    gap = played.length_gap * by_length
    return Debates(played.pro, played.con, played.score, played.motion, gap)


def lead(fitted, agent, over):
    return around(*fitted.leads(np.array([agent]), np.array([over]))[0])


def design_of(played, agents):
    """Each agent's column, then the side's and the length's."""
    seats = np.eye(agents)[played.pro] - np.eye(agents)[played.con]
    return np.column_stack([seats, np.ones(len(seats)), played.length_gap])


def centring(agents):
    """The figures from one parameter fewer: the last strength makes the mean zero."""
    figures = np.delete(np.eye(agents + 2), agents - 1, axis=1)
    figures[agents - 1, : agents - 1] = -1
    return figures


def logistic_regression(score, design):
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    return GLM(score, design, family=Binomial())


def test_published_scores_and_their_order_are_reproduced():
    from scipy.stats import kendalltau

    def rows(name):
        return [json.loads(line) for line in shared(f"data/{name}").read_bytes().splitlines()]

    published = rows("pairwise-published.jsonl")
    index = {row["name"]: number for number, row in enumerate(published)}
    played = from_records(
        *(
            (index[row["a"]], index[row["b"]], *(row["winner"] == end for end in ("a", "b", "tie")))
            for row in rows("pairwise.jsonl")
        )
    )
    no_prior_or_side = np.append(np.full(len(index), FLAT), (1e-3, 1))
    plain = np.exp(fit(len(index), debates_of(played), no_prior_or_side).logits[:SIDE])
    assert plain / plain.sum() == pytest.approx([row["score"] for row in published], abs=1e-5)

    standings = rate(played).standings
    ranks = [standings[number].rank for number in index.values()]
    assert kendalltau(ranks, [row["rank"] for row in published]).statistic >= 0.95


@pytest.mark.parametrize("by_length", [False, True])
@pytest.mark.parametrize(("motions", "by_motion"), [(4, 200), (5, 200), (30, 200), (30, 0)])
def test_the_fit_and_its_intervals_match_statsmodels(random, by_length, motions, by_motion):
    from scipy.stats import norm, t

    schedule = at_random(random, 6, 1500, motions)
    played = play(random, centred(random, 6), schedule, by_motion=by_motion, for_length=300)
    figures = centring(6)[:, : None if by_length else LENGTH]
    model = logistic_regression(played.score, design_of(played, 6) @ figures)
    plain = model.fit()
    clustered = model.fit(cov_type="cluster", cov_kwds={"groups": played.motion})

    board = rate(played, by_length=by_length)
    unit = np.eye(8)
    ours = [(unit[SIDE], board.pro_advantage, 0)]
    ours += [(unit[LENGTH], board.length_effect, 0)] if by_length else []
    for agent, standing in board.standings.items():
        ours.append((unit[agent], standing.rating, 1000))
        for met in standing.head_to_head(Window(5, 0)):
            ours.append((unit[agent] - unit[int(met.opponent_id)], met.lead, 0))
    for weights, interval, centre in ours:
        contrast = weights @ figures * POINTS_PER_LOGIT
        margins = [norm.ppf(0.975) * math.sqrt(contrast @ plain.cov_params() @ contrast)]
        if motions >= 5:
            error = math.sqrt(contrast @ clustered.cov_params() @ contrast)
            margins.append(t.ppf(0.975, motions - 1) * error)
        assert interval.value - centre == pytest.approx(contrast @ plain.params, abs=0.2)
        assert interval.high - interval.value == pytest.approx(max(margins), rel=0.001)


@pytest.mark.parametrize(("debates", "draws"), [(400, 0.3), (20, 0)])
def test_the_prior_is_a_ridge_as_statsmodels_fits_it(random, debates, draws):
    played = play(random, centred(random, 8), at_random(random, 8, debates), draws=draws)
    ours = debates_of(played, by_length=True)
    spreads = prior_spreads(8, ours) / POINTS_PER_LOGIT
    figures = centring(8) @ np.linalg.inv(np.linalg.qr(centring(8) / spreads[:, None]).R)
    model = logistic_regression(played.score, design_of(played, 8) @ figures)
    theirs = model.fit_regularized(alpha=1 / debates, L1_wt=0).params

    fitted = fit(8, ours)
    assert fitted.logits == pytest.approx(figures @ theirs, abs=0.1 / POINTS_PER_LOGIT)
    if not draws:
        covariance = figures @ np.linalg.inv(np.eye(9) - model.hessian(theirs)) @ figures.T
        assert fitted.inverse == pytest.approx(covariance, abs=1e-3)


def over_all_motions(skill, by_motion):
    """The ratings that endless motions would give. Form that varies draws them a little closer."""
    pro, con, motion = round_robin(len(skill), 1)
    form, weights = np.polynomial.hermite_e.hermegauss(20)
    leads = (skill[pro] - skill[con] + 30)[:, None] + form * by_motion * math.sqrt(2)
    chance = np.average(1 / (1 + 10 ** (-leads / 400)), axis=1, weights=weights)
    expected = Debates(pro, con, chance, motion, np.zeros(len(pro)))
    no_prior = np.append(np.full(len(skill) + 1, FLAT), 1)
    return fit(len(skill), expected, no_prior).logits[:SIDE] * POINTS_PER_LOGIT


def coverage(random, agents, schedule, runs, by_motion=0, draws=0):
    """How often the intervals of ratings, and of leads, hold the truth."""
    held = []
    for _ in range(runs):
        skill = centred(random, agents)
        played = play(random, skill, schedule(), by_motion=by_motion, draws=draws)
        fitted = fit(agents, debates_of(played))
        truth = over_all_motions(skill, by_motion) if by_motion else skill
        held += [
            (
                holds(fitted.rating(a), 1000 + truth[a]),
                holds(lead(fitted, a, b), truth[a] - truth[b]),
            )
            for a, b in zip(range(agents), np.roll(range(agents), 1), strict=True)
        ]
    return np.mean(held, axis=0)


@pytest.mark.parametrize(
    ("agents", "debates", "draws"), [(12, 2000, 0), (12, 2000, 0.4), (6, 150, 0), (6, 150, 0.2)]
)
def test_intervals_hold_the_truth_95_times_in_100(random, agents, debates, draws):
    held = coverage(
        random, agents, lambda: at_random(random, agents, debates), 1800 // agents, draws=draws
    )
    assert held == pytest.approx([0.95, 0.95], abs=0.02)


@pytest.mark.parametrize(("motions", "repeats"), [(20, 4), (20, 1), (8, 6)])
def test_intervals_hold_the_truth_when_skill_varies_by_motion(random, motions, repeats):
    held = coverage(random, 4, lambda: round_robin(4, motions, repeats), 400, by_motion=120)
    assert held == pytest.approx([0.95, 0.95], abs=0.02)


def test_length_control_undoes_a_judges_taste_for_length(random):
    skill, wordy = np.array([120, 40, -40, -120]), [1, 1, 1, 2]
    played = play(random, skill, round_robin(4, 40, 4), wordy=wordy, for_length=700)
    assert rate(played).standings[3].rank < 3

    board = rate(played, by_length=True)
    assert list(board.standings) == [0, 1, 2, 3]
    assert all(holds(board.standings[agent].rating, 1000 + skill[agent]) for agent in range(4))
    assert board.length_effect.low > 0 and holds(board.length_effect, 700)


def test_with_no_bias_a_flag_is_raised_no_more_often_than_its_interval_allows(random):
    flags = []
    for _ in range(400):
        played = play(random, np.zeros(4), round_robin(4, 20), side=0, wordy=[1, 1, 1, 2])
        fitted = fit(4, debates_of(played, by_length=True))
        ballots = random.random((3, 40)) < random.random(40)
        gaps = ballots[0] - ballots[1:].mean(axis=0)
        intervals = [
            (fitted.figure(SIDE), 0),
            (fitted.figure(LENGTH), 0),
            (lead(fitted, 0, 3), 0),
            (share(played.score.sum(), len(played.score)), 0.5),
            (mean_gap([(gap, 1, 1) for gap in gaps]), 0),
        ]
        flags.append([not holds(*each) for each in intervals])
    assert np.mean(flags, axis=0) == pytest.approx([0.045] * 5, abs=0.027)


@pytest.mark.parametrize("records", [(12, 19, 19), (11, 20, 20), (12, 12, 12)])
@pytest.mark.parametrize("swapped", [0, 1])
def test_a_baseline_that_never_leaves_con_and_beats_everyone_is_first(records, swapped):
    against = [(model, 0, 20 - wins, wins, 0) for model, wins in enumerate(records, start=1)]
    assert rate(from_records(*against, (0, 2, swapped, 0, 0))).standings[0].rank == 1


def test_the_order_of_a_ladder_with_fixed_sides_follows_its_results():
    ladder = from_records((0, 1, 12, 8, 0), (1, 2, 19, 1, 0), (2, 3, 19, 1, 0))
    assert list(rate(ladder).standings) == [0, 1, 2, 3]


@pytest.mark.parametrize(("each_side", "told_apart"), [(2, False), (5, True), (50, True)])
def test_a_clean_sweep_tells_neighbours_apart(each_side, told_apart):
    sweeps = [
        (pro, con, each_side * (pro < con), each_side * (pro > con), 0)
        for pro, con, _ in zip(*round_robin(5, 1), strict=True)
    ]
    *above, _ = rate(from_records(*sweeps)).standings.values()
    assert [standing.next_below.told_apart for standing in above] == [told_apart] * 4


@pytest.mark.parametrize(("winner_is_longer", "told_apart"), [(True, False), (False, True)])
def test_a_sweep_that_length_may_explain_tells_nobody_apart_at_equal_length(
    random, winner_is_longer, told_apart
):
    others = play(random, np.zeros(3), round_robin(3, 1, 100), for_length=1500)
    sweep = from_records((3, 0, 5, 0, 0), (0, 3, 0, 5, 0))
    chars = {3: 2000 if winner_is_longer else 1000, 0: 1000}
    lengths = [[chars[agent] for agent in side] for side in (sweep.pro, sweep.con)]
    sweep = sweep._replace(pro_chars=lengths[0], con_chars=lengths[1])
    played = Played(*map(np.append, others, sweep))

    for by_length, expected in ((False, True), (True, told_apart)):
        (met,) = rate(played, by_length=by_length).standings[3].head_to_head(Window(5, 0))
        assert met.lead.low < 0 < met.lead.value
        assert met.told_apart is expected


def test_an_agent_has_its_own_count_of_motions():
    played = from_records((0, 1, 3, 3, 0), (2, 0, 2, 2, 0))
    board = rate(played._replace(motion=np.array([0, 1, 2, 3, 4, 4, 4, 4, 5, 5])))
    assert board.motions == 6
    assert [board.standings[agent].motions for agent in range(3)] == [6, 5, 2]


def test_a_group_is_fitted_alone_and_the_largest_gives_the_sides_worth():
    first = (0, 1, 9, 3, 0), (1, 2, 7, 5, 0), (2, 0, 6, 6, 0)
    second = (3, 4, 0, 50, 0), (4, 3, 2, 48, 0)
    both = rate(from_records(*second, *first))
    assert both.pro_advantage == pytest.approx(rate(from_records(*first)).pro_advantage)
    for number, records in enumerate((first, second), start=1):
        for agent, alone in rate(from_records(*records)).standings.items():
            standing = both.standings[agent]
            assert (standing.group.number, standing.rating) == (number, pytest.approx(alone.rating))
            assert standing.next_below == alone.next_below


@pytest.mark.parametrize("wins", [55, 75, 90, 99])
def test_the_prior_moves_a_rating_from_100_debates_by_under_5_points(wins):
    field = [(a, b, 50, 50, 0) for a in range(1, 11) for b in range(1, 11) if a != b]
    debates = debates_of(from_records((0, 1, wins - 50, 100 - wins, 0), (1, 0, 0, 50, 0), *field))
    without = fit(11, debates, np.append(np.full(12, FLAT), 1))
    assert fit(11, debates).rating(0).value == pytest.approx(without.rating(0).value, abs=5)


counts = st.integers(0, 3) | st.integers(0, 300)
record = st.tuples(st.integers(0, 7), st.integers(0, 7), counts, counts, counts)


@settings(max_examples=40)
@given(st.lists(record.filter(lambda r: r[0] != r[1] and any(r[2:])), min_size=1, max_size=12))
def test_any_results_give_finite_ratings_whatever_their_order(records):
    board, backwards = rate(from_records(*records)), rate(from_records(*records[::-1]))
    for pro, con, *_ in records:
        assert board.standings[pro].group is board.standings[con].group
    for agent, standing in board.standings.items():
        low, value, high = standing.rating.low, standing.rating.value, standing.rating.high
        assert -math.inf < low < value < high < math.inf
        assert backwards.standings[agent].rating == pytest.approx(standing.rating, abs=1e-3)
        peers = [other for other in board.standings.values() if other.group is standing.group]
        assert np.mean([peer.rating.value for peer in peers]) == pytest.approx(1000, abs=1e-3)
        met = [each.record for each in standing.head_to_head(Window(8, 0))]
        assert tuple(np.sum(met, axis=0)) == standing.record
        if below := standing.next_below:
            rivals = {each.opponent_id: each for each in standing.head_to_head(Window(8, 0))}
            strangers = below._replace(record=(0, 0, 0), swept=False)
            assert below == rivals.get(below.opponent_id, strangers)


@pytest.mark.parametrize("height", [400, 2000])
def test_the_shortcuts_for_large_fits_give_numpys_answers(random, height):
    rows = np.append(random.integers(3, size=2000), random.integers(height, size=2000))
    columns, values = random.integers(300, size=4000), random.normal(size=4000)
    sparse = np.zeros((height, 300))
    np.add.at(sparse, (rows, columns), values)
    matrix, bread = sparse.T @ sparse, np.cov(sparse.T)
    ours = matrices.sandwich(bread, rows, columns, values)
    np.testing.assert_allclose(np.triu(ours), np.triu(bread @ matrix @ bread), atol=1e-9)

    matrix += np.eye(300) / 100
    expected = np.linalg.inv(matrix)
    matrices.invert(matrix)
    np.testing.assert_allclose(matrix, expected, atol=1e-7)


def test_a_large_leaderboard_keeps_no_matrix(random):
    played = play(random, centred(random, 600), at_random(random, 600, 3000, motions=20))
    rate(from_records((0, 1, 1, 0, 0)))  # numpy's own late imports are not counted
    tracemalloc.start()
    board = rate(played)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(board.standings) == 600
    assert kept < 8 * 600**2


def test_students_t_matches_scipy():
    from scipy.stats import t

    freedoms = [*range(1, 40), 1000, 10**6]
    assert list(map(t95, freedoms)) == pytest.approx(t.ppf(0.975, freedoms), abs=2e-4)


def test_alpha_matches_the_krippendorff_package(random):
    import krippendorff

    for judges in (2, 3, 7):
        outcomes = (random.integers(3, size=60) + (random.random((judges, 60)) < 0.3)) % 3
        ballots = np.where(random.random((judges, 60)) < 0.2, np.nan, outcomes)
        splits = [[int((debate == end).sum()) for end in range(3)] for debate in ballots.T]
        ours = nominal_alpha([(1, split) for split in splits if sum(split) > 1])
        assert ours == pytest.approx(krippendorff.alpha(ballots, level_of_measurement="nominal"))


@given(st.integers(1, 500).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_shares_have_wilson_intervals(case):
    from statsmodels.stats.proportion import proportion_confint

    ours = share(*case)
    assert (ours.low, ours.high) == pytest.approx(proportion_confint(*case, method="wilson"))
    assert 0 <= ours.low <= ours.value <= ours.high <= 1


def test_no_sample_gives_no_figure():
    assert share(0, 0) is mean(0, 0) is mean_gap([]) is nominal_alpha([]) is None
    assert nominal_alpha([(5, (3, 0, 0))]) is None
