import numpy as np
import pytest

from sim.kernels import draws


def generator():
    return np.random.Generator(np.random.SFC64(1))


def test_standard_normals_are_numpys_bit_for_bit():
    ours, theirs = generator(), generator()
    drawn = draws.standard_normal(ours, (1000, 500))
    assert drawn.tobytes() == theirs.standard_normal((1000, 500)).tobytes()
    assert drawn.min() < -3.66 < 3.66 < drawn.max(), "both tails of the ziggurat were reached"
    np.testing.assert_equal(ours.bit_generator.state, theirs.bit_generator.state)


def test_a_half_used_word_survives():
    ours, theirs = generator(), generator()
    for rng in (ours, theirs):
        rng.random(dtype=np.float32)
    draws.standard_normal(ours, 7)
    theirs.standard_normal(7)
    assert ours.bit_generator.state["has_uint32"] == 1
    np.testing.assert_equal(ours.bit_generator.state, theirs.bit_generator.state)
    assert ours.random(dtype=np.float32) == theirs.random(dtype=np.float32)


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (5, 1), (5, 3)])
def test_the_mean_is_shared_or_given_for_each_row(shape):
    mean = np.asfortranarray(np.arange(np.prod(shape)).reshape(shape))
    expected = mean + 2 * generator().standard_normal((5, shape[1]))
    np.testing.assert_array_equal(draws.normal(generator(), 5, mean, 2), expected)


@pytest.mark.parametrize("shape", [(3,), (2, 3), (1, 1, 3)])
def test_a_mean_of_another_shape_is_refused(shape):
    with pytest.raises(ValueError, match="1 or 5 rows"):
        draws.normal(generator(), 5, np.zeros(shape), 1.0)


def test_other_bit_generators_are_refused():
    with pytest.raises(TypeError, match=r"SFC64.*PCG64"):
        draws.standard_normal(np.random.default_rng(0), 3)
