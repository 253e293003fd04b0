import itertools
import math

import mpmath
import numpy as np
import pytest
from scipy import optimize, stats

import sim
from sim.errors import SpecError
from sim.kernels.draws import coin_flips
from sim.problems import channel_coding
from sim.problems.channel_coding import codes, curves, ldpc


def generator():
    return np.random.Generator(np.random.SFC64(1))


def every_word(bits):
    return np.array(list(itertools.product([0, 1], repeat=bits)), np.uint8)


def run(**spec):
    return sim.run({"problem": "channel_coding"} | spec, jobs=1, quiet=True)


def matrix_of(code):
    matrix = np.zeros((code.length // 2, code.length), int)
    np.add.at(matrix, (np.arange(code.length // 2), code.bits_of), 1)
    return matrix


def rank_of(matrix):
    basis = []
    for row in matrix:
        number = int("".join(map(str, row % 2)), 2)
        for other in basis:
            number = min(number, number ^ other)
        basis += [number] * (number > 0)
    return len(basis)


@pytest.mark.parametrize(
    ("name", "length"), [("hamming", 7), ("hamming", 14), ("repetition", 3), ("repetition", 6)]
)
def test_exact_curves_against_every_noise_pattern(name, length):
    f, noise = 0.13, every_word(length)
    code = codes.encoder(name, length)
    messages = coin_flips(generator(), (len(noise), code.message_bits), 0.5)
    decoded = codes.ESTIMATORS[name].estimate(code.encode(messages) ^ noise)
    chances = np.where(noise, f, 1 - f).prod(axis=1)
    for loss, record in channel_coding.PROBLEM.losses.items():
        exact = getattr(curves, f"exact_{name}")(loss, f, length)
        assert chances @ record.loss(decoded, messages) == pytest.approx(exact, rel=1e-12)


def test_reference_values():
    assert curves.exact_hamming("block_error", 0.1) == pytest.approx(0.1496944, rel=1e-9)
    assert curves.exact_repetition("bit_error", 0.1) == pytest.approx(0.028, rel=1e-12)
    assert codes.encoder("hamming").encode(np.eye(4, dtype=np.uint8))[:, 4:].tolist() == [
        [1, 0, 1],
        [1, 1, 0],
        [1, 1, 1],
        [0, 1, 1],
    ]
    assert (curves.shannon_limit(0.1100, 0.5), curves.shannon_limit(0.1101, 0.5)) == (0, 1)


@pytest.mark.parametrize(("f", "rate"), [(0.1, 4 / 7), (0.1, 1), (0.3, 0.2), (0.49, 0.01)])
def test_the_converse_solves_fanos_equation(f, rate):
    def entropy(p):
        return stats.entropy([p, 1 - p], base=2)

    root = optimize.brentq(lambda p: entropy(p) - 1 + (1 - entropy(f)) / rate, 0, 0.5)
    assert curves.fano(f, rate).value == pytest.approx(root, rel=1e-7)
    assert curves.fano(f, 0.999 * (1 - entropy(f))).value == 0


@pytest.mark.parametrize("f", [0, 1e-9, 0.1, 0.5])
def test_perfect_codes_attain_the_sphere_packing_bound(f):
    hamming, repetition = (
        curves.sphere_packing("hamming", f, 0),
        curves.sphere_packing("repetition", f, 0, None, 9),
    )
    assert hamming.value == pytest.approx(curves.exact_hamming("block_error", f), rel=1e-9, abs=0)
    assert repetition.value == pytest.approx(
        curves.exact_repetition("block_error", f, None, 9), rel=1e-9, abs=0
    )


def test_sphere_packing_against_whole_numbers():
    length, room, f, right = 700, 2**300, mpmath.mpf(0.09), 0
    for flips in range(length):
        taken = min(room, math.comb(length, flips))
        room, right = room - taken, right + taken * f**flips * (1 - f) ** (length - flips)
    assert curves.sphere_packing("hamming", 0.09, 0, length).value == pytest.approx(
        float(1 - right), rel=1e-8
    )


@pytest.mark.parametrize(("length", "graph"), [(100, 0), (100, 1), (128, 2), (330, 0)])
def test_the_ldpc_code_is_regular_and_its_encoder_fills_the_code(length, graph):
    code = ldpc.code(length, graph)
    matrix = matrix_of(code)
    assert (set(matrix.sum(axis=0)), set(matrix.sum(axis=1)), matrix.max()) == ({3}, {6}, 1)
    assert np.triu(matrix @ matrix.T, 1).max() == 1
    assert code.free.size == length - rank_of(matrix)
    messages = coin_flips(generator(), (50, code.free.size), 0.5)
    words = code.encode(messages)
    assert not (words @ matrix.T % 2).any()
    assert (words[:, code.free] == messages).all()


def test_dependent_checks_raise_the_rate():
    code = ldpc.from_checks(np.repeat(np.arange(12).reshape(2, 6), 3, axis=0))
    assert code.free.size == 10
    assert not (code.encode(every_word(10)) @ matrix_of(code).T % 2).any()


@pytest.mark.parametrize("iterations", [1, 2, 8])
def test_the_decoder_agrees_with_the_textbooks_sum_product(iterations):
    code, f = ldpc.code(100, 0), 0.07
    matrix, rng = matrix_of(code), generator()
    received = code.encode(coin_flips(rng, (20, code.free.size), 0.5)) ^ coin_flips(rng, (20, 100), f)
    for word, decoded in zip(received, code.correct(received, f, iterations), strict=True):
        prior = belief = (1 - 2.0 * word) * math.log((1 - f) / f)
        messages = np.zeros(matrix.shape)
        for _ in range(iterations):
            if (matrix @ (belief < 0) % 2).any():
                biases = np.where(matrix, np.tanh((belief - messages) / 2), 1)
                messages = 2 * np.arctanh(matrix * biases.prod(axis=1, keepdims=True) / biases)
                belief = prior + messages.sum(axis=0)
        assert (decoded == (belief < 0)).all()


@pytest.mark.parametrize("f", [0, 1e-300, 0.09, 0.5])
def test_the_decoder_treats_every_codeword_alike(f):
    code, rng = ldpc.code(330, 0), generator()
    words, noise = code.encode(coin_flips(rng, (30, code.free.size), 0.5)), coin_flips(rng, (30, 330), f)
    assert (code.correct(words ^ noise, f, 50) ^ words == code.correct(noise, f, 50)).all()


def test_density_evolution_brackets_the_quoted_threshold():
    def final_error(f, size=20_000):
        rng = generator()
        channel = np.where(np.arange(size) < f * size, -1, 1) * math.log((1 - f) / f)
        messages = channel
        for _ in range(60):
            biases = np.tanh(messages / 2)[rng.integers(size, size=(5, size))].prod(axis=0)
            told = 2 * np.arctanh(biases * (1 - 1e-15))
            messages = channel + told[rng.integers(size, size=(2, size))].sum(axis=0)
        return (messages < 0).mean()

    assert final_error(curves.BELIEF_PROPAGATION_THRESHOLD - 0.002) == 0
    assert final_error(curves.BELIEF_PROPAGATION_THRESHOLD + 0.002) > 0.03


def test_the_waterfall_steepens_with_length():
    risk = run(sweep={"f": [0.07, 0.095], "length": [128, 2048]}, estimators="ldpc", replicates=200).risk
    blocks = risk[risk.loss == "block_error"].set_index(["f", "length"])
    assert blocks.ci_high[0.07, 2048] < blocks.ci_low[0.07, 128]
    assert blocks.ci_low[0.095, 2048] > blocks.ci_high[0.095, 128]


def test_without_a_rate_each_code_has_the_converse_at_its_own():
    results = run(sweep={"f": 0.15}, estimators=["hamming", "repetition"])
    assert set(results.checks.status) == {"holds"}
    assert set(results.checks.curve) == {"fano", "sphere_packing", "exact"}
    converse = results.theory.query("curve == 'fano' and loss == 'bit_error'").set_index("estimator").value
    assert converse.to_dict() == {"hamming": curves.fano(0.15, 4 / 7).value, "repetition": 0}


def test_with_a_rate_only_the_codes_that_have_it_run():
    sweep = {"f": 0.15, "length": 100, "rate": ["1/5", "1/4", "1/2", "4/7", 0.9, 1]}
    results = run(sweep=sweep, loss="bit_error", replicates=400)
    assert list(results.risk.estimator) == ["repetition", "ldpc", "hamming", "repetition"]
    assert len(results.theory.query("curve == 'fano'")) == 6
    assert set(results.checks.status) == {"holds"}


def test_only_random_messages_expose_a_decoder_that_favours_zero():
    def unanimous(word):
        return word.min(keepdims=True)

    sweep = {"f": 0.1, "code": "repetition"}
    results = run(
        sweep=sweep, estimators=[unanimous], truth=["zeros", "random"], loss="bit_error", replicates=4000
    )
    risk = results.risk.set_index("truth")
    assert risk.ci_high["zeros"] < 0.028
    assert abs(risk.risk["random"] - (0.1**3 + 1 - 0.9**3) / 2) < 5 * risk.se["random"]


@pytest.mark.parametrize(
    ("entries", "estimator", "cause"),
    [
        ({"repeats": 4}, "repetition", "odd number"),
        ({"repeats": 3, "rate": 0.2}, "repetition", "rate 1/repeats"),
        ({"rate": 0.5}, "hamming", "its rate is 4/7"),
        ({"length": 6}, "hamming", "shorter than one block"),
        ({"length": 10**6}, "ldpc", "from 100 to 50,000"),
        ({"length": 1001}, "ldpc", "even"),
        ({"code": "hamming", "rate": 0.5}, lambda word: word[:4], "does not apply"),
    ],
)
def test_codes_that_do_not_exist_are_refused(entries, estimator, cause):
    with pytest.raises(SpecError, match=cause):
        run(sweep={"f": 0.1} | entries, estimators=[estimator])
