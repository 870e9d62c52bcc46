import numpy as np
import pandas as pd
import pytest

import evalshape


@pytest.mark.parametrize("seed", range(3))
def test_dropping_a_blocks_unanswered_columns_changes_no_figure(monkeypatch, seed):
    random = np.random.default_rng(seed)
    values = random.choice([0, 0.5, 1], (90, 200))
    values[random.random(values.shape) > 0.06] = np.nan
    values[:3] = np.nan  # a whole block with no answer
    frame, clusters = pd.DataFrame(values), random.integers(15, size=200)
    monkeypatch.setattr("evalshape.stats.frames._BLOCK_CELLS", 600)

    def figures():
        shape = evalshape.shape(frame)
        return [
            evalshape.scores(frame, clusters=clusters),
            evalshape.weighted_scores(frame, rule="separating", clusters=clusters),
            *(shape.histogram, shape.sole_solvers, shape.by_pool_size),
        ]

    narrowed = figures()
    monkeypatch.setattr("evalshape.stats.frames._SPARSE_SHARE", 1)
    for found, expected in zip(narrowed, figures(), strict=True):
        assert len(found)
        pd.testing.assert_frame_equal(found, expected, atol=1e-12)
    np.testing.assert_allclose(narrowed[0]["sem"], frame.sem(axis=1), atol=1e-12)
