import numpy as np
import pytest

from sim import losses
from sim.errors import ShapeError


@pytest.mark.parametrize("shape", [(), (1,), (2,), (3,), (101,), (4, 5)])
@pytest.mark.parametrize("targets", [1, 6])
def test_losses_match_their_definitions(shape, targets):
    rng = np.random.default_rng(0)
    estimate, target = rng.normal(size=(6, *shape)), rng.normal(size=(targets, *shape))
    estimate[0] = target[0]
    gaps = (estimate - target).reshape(6, -1)
    np.testing.assert_allclose(losses.squared_error(estimate, target), (gaps**2).sum(axis=1))
    np.testing.assert_allclose(losses.absolute_error(estimate, target), abs(gaps).sum(axis=1))
    assert losses.zero_one(estimate, target).tolist() == [0, 1, 1, 1, 1, 1]


def test_integer_strided_and_broadcast_input():
    estimate = np.arange(8, dtype=np.uint8).reshape(2, 4)[:, ::2]
    assert losses.absolute_error(estimate, np.broadcast_to(np.uint8(3), (2, 2))).tolist() == [4, 4]


def test_one_estimate_may_serve_every_replicate():
    assert losses.squared_error([1.0], [1.0, 3.0]).tolist() == [0, 4]


def test_a_scalar_matches_a_vector_of_length_one():
    assert losses.squared_error(np.ones(3), np.zeros((3, 1))).tolist() == [1, 1, 1]


@pytest.mark.parametrize("loss", losses.USUAL.values())
def test_shapes_that_would_broadcast_are_refused(loss):
    with pytest.raises(ShapeError, match=r"\(3, 1\).*\(3,\)"):
        loss.loss(np.zeros((5, 3, 1)), np.zeros((5, 3)))
    with pytest.raises(ShapeError, match=r"\(\).*\(3,\)"):
        loss.loss(np.zeros(3), np.zeros((1, 3)))
    with pytest.raises(ShapeError, match="5 estimates for 2 targets"):
        loss.loss(np.zeros(5), np.zeros(2))


@pytest.mark.parametrize("loss", losses.USUAL.values())
def test_an_estimate_that_is_nan_gives_nan(loss):
    np.testing.assert_equal(loss.loss([[np.nan, 0], [0, 0]], [[0, 0]]), [np.nan, 0])


def test_zero_one_compares_any_labels_exactly():
    assert losses.zero_one(["cat", "dog"], ["dog"]).tolist() == [1, 0]
    assert losses.zero_one([2**60, 2**60 + 1], [2**60]).tolist() == [0, 1]
    assert losses.zero_one([[1, 2], [1, 3]], [[1, 2]]).tolist() == [0, 1]
