from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evalshape
from evalshape.errors import TooLittleData
from evalshape.stats.shape.shapes import pool_shape


def pool(chances, n_models, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).random((n_models, len(chances))) < chances)


@pytest.fixture(scope="module")
def small():
    return pool(np.random.default_rng(1).beta(0.6, 0.6, 120), 7).astype(float)


def test_the_independent_histogram_is_the_poisson_binomial(small):
    found, scores = evalshape.shape(small), small.mean(axis=1)
    expected = stats.poisson_binom.pmf(np.arange(8), scores.to_numpy())
    np.testing.assert_allclose(found.histogram["independent_share"], expected)
    assert found.histogram["n_questions"].tolist() == np.bincount(small.sum().astype(int)).tolist()
    assert found.independent_floor_share == pytest.approx(np.prod(1 - scores))


def test_with_gaps_and_partial_credit_it_matches_shuffled_rows():
    random = np.random.default_rng(0)
    values = random.binomial(2, random.beta(0.5, 0.5, 4000), (5, 4000)) / 2
    values[0, :2000] = np.nan
    expected = evalshape.shape(pd.DataFrame(values)).histogram["independent_share"]
    for row in values:
        row[~np.isnan(row)] = random.permutation(row[~np.isnan(row)])
    shuffled = evalshape.shape(pd.DataFrame(values)).histogram["observed_share"]
    np.testing.assert_allclose(expected, shuffled, atol=0.03)
    assert expected.sum() == pytest.approx(1)


def test_point_masses_are_recovered_with_scipys_likelihood():
    random = np.random.default_rng(0)
    kind = random.choice(3, 6000, p=[0.2, 0.1, 0.7])
    frame = pool(np.choose(kind, [0, 1, random.beta(3, 2, 6000)]), 40, seed=1)
    found, solvers = evalshape.shape(frame), frame.sum().to_numpy()
    assert found.better_fit == "point_masses"
    assert (found.floor_mass, found.ceiling_mass) == pytest.approx((0.2, 0.1), abs=0.015)
    assert (found.beta_a, found.beta_b) == pytest.approx((3, 2), rel=0.1)
    smooth = stats.betabinom.pmf(solvers, 40, found.beta_a, found.beta_b)
    spikes = found.floor_mass * (solvers == 0) + found.ceiling_mass * (solvers == 40)
    likelihood = np.log(spikes + (1 - found.floor_mass - found.ceiling_mass) * smooth).sum()
    assert found.point_masses_bic == pytest.approx(4 * np.log(6000) - 2 * likelihood)
    assert found.histogram.filter(like="_share").iloc[:, 2:].sum().tolist() == pytest.approx(
        [1] * 4
    )


def test_a_bell_is_called_a_bell():
    solvers = np.random.default_rng(0).normal(24, 4, 3000).round()
    found = evalshape.shape(pd.DataFrame(np.arange(40)[:, None] < solvers))
    assert found.better_fit == "gaussian"
    assert (found.gaussian_mean, found.gaussian_sd) == pytest.approx((0.6, 0.1), abs=0.005)


def test_the_pool_size_curve_is_the_mean_over_all_sub_pools(small):
    for row in evalshape.shape(small).by_pool_size.itertuples():
        sub_pools = small.to_numpy()[list(combinations(range(7), row.pool_size))]
        assert row.floor_share == pytest.approx((sub_pools == 0).all(axis=1).mean())
        assert row.ceiling_share == pytest.approx((sub_pools == 1).all(axis=1).mean())


def test_concentration_matches_its_definitions(small):
    found, failures = evalshape.shape(small), (1 - small.mean()).to_numpy()
    gaps = np.abs(np.subtract.outer(failures, failures))
    assert found.gini == pytest.approx(gaps.mean() / 2 / failures.mean())
    assert found.hardest_fifth_share == pytest.approx(
        np.sort(failures)[-24:].sum() / failures.sum()
    )


def test_sole_solvers_and_skills_leave_thin_questions_unjudged():
    columns = {"sole": [0, 0.5, 0], "floor": [0, 0, 0], "two": [1, 1, 0], "thin": [1, 0, None]}
    found = evalshape.shape(pd.DataFrame(columns, index=list("abc")), skills=list("xxxy"))
    assert found.sole_solvers.to_numpy().tolist() == [["sole", "b", 0.5, 3]]
    np.testing.assert_array_equal(found.by_skill["floor_share"], [1 / 3, np.nan])
    assert found.better_fit is None
    with pytest.raises(TooLittleData):
        evalshape.shape(pd.DataFrame(columns).head(2))


def test_a_pool_in_blocks_has_the_same_shape(small):
    whole = evalshape.shape(small)
    _, parts = pool_shape(lambda: [small[:3], small[3:]], pd.Series(None, index=small.columns))
    assert len(whole.sole_solvers) > 3
    for table in ("histogram", "sole_solvers", "by_pool_size"):
        pd.testing.assert_frame_equal(pd.DataFrame(parts[table]), getattr(whole, table))


def test_the_pool_size_curve_keeps_its_questions_and_never_rises():
    # The 20 questions that all 12 models answered are the hardest. One question has three models.
    frame = pool(np.r_[np.full(20, 0.02), np.full(41, 0.4)], 12).astype(float)
    frame.iloc[8:, 20:] = frame.iloc[3:, 60] = np.nan
    curve = evalshape.shape(frame).by_pool_size
    assert curve["n_questions"].tolist() == [60] * 8
    assert (curve[["floor_share", "ceiling_share"]].diff().dropna() <= 0).all(axis=None)
    kept = frame.iloc[:, :60]
    chances = stats.hypergeom.pmf(0, kept.count(), kept.sum(), 8)
    assert curve["floor_share"].iloc[-1] == pytest.approx(chances.mean())


@pytest.mark.parametrize(
    ("n_solvers", "is_falling"), [([0, 1, 5], True), ([0, 2, 5], False), ([1, 1, 5], False)]
)
def test_the_floor_is_still_falling_while_it_and_lone_solvers_remain(n_solvers, is_falling):
    curve = evalshape.shape(pd.DataFrame(np.arange(6)[:, None] < n_solvers)).by_pool_size
    assert curve["is_still_falling"].iloc[-1] == is_falling
    assert curve["sole_solved_share"].iloc[-1] == pytest.approx(n_solvers.count(1) / 3)


def test_one_models_odd_ids_do_not_shrink_the_floors_share(small):
    odd = pd.concat([small, small.head(1).add_prefix("odd").rename(index={0: "odd"})])
    found = evalshape.geometry(odd)
    assert found.floor_share == evalshape.geometry(small).floor_share > 0
    assert (found.n_questions, found.n_thin) == (240, 120)
