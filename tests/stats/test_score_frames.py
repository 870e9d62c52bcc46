import numpy as np
import pandas as pd
import pytest

import evalshape
from evalshape.errors import InputError
from evalshape.stats.frames import as_scores

NAN = np.nan


@pytest.mark.parametrize("dtype", ["boolean", "Int64", "Float64", object, "float32", "float16"])
def test_every_numeric_dtype_keeps_its_gaps(dtype):
    frame = pd.DataFrame([[1, 0], [None, 1]], dtype=float).astype(dtype)
    np.testing.assert_array_equal(as_scores(frame), [[1, 0], [NAN, 1]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_float_frame_is_not_copied(dtype):
    values = np.ones((3, 4), dtype)
    assert np.shares_memory(as_scores(pd.DataFrame(values, copy=False)), values)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (np.ones((2, 2)), "Expected a pandas DataFrame"),
        (pd.DataFrame(), "empty"),
        (pd.DataFrame([[NAN]]), "missing"),
        (pd.DataFrame({"q": [0.5, 75]}, index=["a", "b"]), "model 'b' on question 'q' is 75"),
        (pd.DataFrame({"q": [-np.inf]}), "outside"),
        (pd.DataFrame({"model": ["a"], "q": [1]}), "set_index"),
        (pd.DataFrame({"q": [1, 0]}, index=["a", "a"]), "Model 'a' appears twice"),
    ],
)
def test_a_bad_frame_says_what_is_wrong(frame, message):
    with pytest.raises(InputError, match=message):
        as_scores(frame)


def test_regions_follow_the_thirds_and_skip_unanswered_questions():
    columns = {
        "floor": [0, 0, 0],
        "hard": [1, 0, 0],
        "middle": [1, 1, 0],
        "easy": [1, 1, 0.1],
        "ceiling": [1, 1, 1],
        "thin": [0, 0, NAN],
    }
    found = evalshape.geometry(pd.DataFrame({**columns, "unasked": NAN}))
    assert found.regions.to_dict() == {name: name for name in columns}
    assert (found.n_questions, found.n_floor, found.floor_share) == (6, 1, 1 / 6)
    assert found.pass_shares["easy"] == pytest.approx(0.7)


def test_two_models_have_an_unknown_floor():
    found = evalshape.geometry(pd.DataFrame([[0, 1], [0, 1]]))
    assert found.n_thin == 2
    assert np.isnan(found.floor_share)


def test_labels_may_be_tuples():
    index = pd.MultiIndex.from_product([["a", "b"], [1, 2]])
    frame = pd.DataFrame(np.tri(4), index=index, columns=index)
    assert evalshape.compare(frame, ("b", 2), ("b", 1)).only_a == (("b", 2),)
    assert evalshape.compare_all(frame)["model_b"][0] == ("a", 2)
    assert evalshape.shape(frame).sole_solvers["model"].tolist() == [("b", 2)]
    assert evalshape.frontier(frame, [1, 1, 1, 2]).members == (("b", 2), ("b", 1))
