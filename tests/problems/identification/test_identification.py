import itertools
import math

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import sim
from sim.problems import identification
from sim.problems.identification import curves, hypotheses

STEPS = (curves.fano_information, curves.fano_global, curves.fano_local, curves.fano_textbook)
SMALL = {"model": "code", "M": 4, "K": 6, "signal": 0.6, "n": 7}


def run(sweep, **keys):
    return sim.run({"problem": "identification", "sweep": sweep} | keys, jobs=1, quiet=True)


@pytest.fixture(scope="module")
def enumerated():
    """Every vector of counts in the small code, and its probability under each hypothesis."""
    samples = itertools.combinations_with_replacement(range(6), 7)
    counts = np.array([np.bincount(sample, minlength=6) for sample in samples])
    laws = hypotheses("code", 4, 6, 0.6).targets
    return counts, np.array([stats.multinomial.pmf(counts, 7, law) for law in laws])


@pytest.mark.parametrize(("M", "K", "at_least"), [(2, 2, 2), (6, 4, 2), (32, 16, 6), (64, 64, 24)])
def test_the_code_has_the_weight_and_distance_that_it_reports(M, K, at_least):
    given = hypotheses("code", M, K, 0.5)
    assert given.words.shape == (M, K)
    assert set(given.words.sum(axis=1)) == {K / 2}
    distance = min((a != b).sum() for a, b in itertools.combinations(given.words, 2))
    assert given.working["hamming_distance"] == distance >= at_least


def test_the_information_of_a_code_matches_enumeration(enumerated):
    _, mass = enumerated
    information = special.rel_entr(mass, mass.mean(axis=0)).sum(axis=1).mean()
    working = curves.fano_information(**SMALL).working
    assert working["information_estimate"] == pytest.approx(information, abs=4 * working["information_se"])
    assert information < working["information"] < 1.05 * information


def test_the_information_of_two_gaussians_matches_integration():
    # The log likelihood ratio is N(s², 2s²), with s² = 2.25.
    entropy, _ = integrate.quad(lambda x: np.logaddexp(0, -x) * stats.norm.pdf(x, 2.25, 4.5**0.5), -30, 30)
    working = curves.fano_information("sparse", 2, 16, 0.5, 9).working
    expected = pytest.approx(math.log(2) - entropy, abs=4 * working["information_se"])
    assert working["information_estimate"] == expected


def test_the_kl_steps_match_their_definitions():
    laws = hypotheses("code", 4, 6, 0.6).targets
    to_mixture = np.mean([stats.entropy(law, laws.mean(axis=0)) for law in laws])
    pairwise = np.mean([stats.entropy(p, q) for p in laws for q in laws])
    assert curves.fano_global(**SMALL).working["information"] == pytest.approx(7 * to_mixture)
    assert curves.fano_local(**SMALL).working["information"] == pytest.approx(7 * pairwise)

    sparse = {"model": "sparse", "M": 16, "K": 16, "signal": 0.5, "n": 4}
    assert curves.fano_global(**sparse).value == pytest.approx(0.602610606)
    local = optimize.brentq(lambda p: stats.entropy([1 - p, p], [1 / 16, 15 / 16]) - 15 / 16, 0.01, 0.9)
    assert curves.fano_local(**sparse).value == pytest.approx(local)
    assert curves.fano_textbook(**sparse).value == pytest.approx(1 - (15 / 16 + math.log(2)) / math.log(16))


@pytest.mark.parametrize("model", ["sparse", "code"])
@pytest.mark.parametrize(("signal", "n"), [(1e-9, 1), (0.25, 1), (0.25, 30), (0.25, 1500), (0.9, 10**9)])
def test_each_step_can_only_lose(model, signal, n):
    values = [step(model, 8, 8, signal, n).value for step in STEPS]
    if model == "sparse":
        values.insert(0, curves.exact(model, 8, signal, n))
    assert all(later <= earlier * (1 + 1e-9) for earlier, later in itertools.pairwise([7 / 8, *values, 0]))


@pytest.mark.parametrize("sampling", ["summary", "raw"])
def test_the_errors_on_a_code_match_enumeration(enumerated, sampling):
    counts, mass = enumerated
    guesses = identification.learner(counts, **SMALL)
    laws = hypotheses("code", 4, 6, 0.6).targets
    distances = np.abs(counts / 7 - laws[:, None]).sum(axis=2)
    outcomes = np.arange(len(counts))
    assert distances[guesses, outcomes] == pytest.approx(distances.min(axis=0))

    errors = {"optimal": 1 - mass.max(axis=0).sum() / 4, "learner": 1 - mass[guesses, outcomes].sum() / 4}
    result = run(SMALL, sampling=sampling, replicates=40_000)
    assert len(result.risk) == 2
    for row in result.risk.itertuples():
        assert row.risk == pytest.approx(errors[row.estimator], abs=4.5 * row.se)
    assert list(result.checks.status) == ["holds"] * 8


@pytest.mark.parametrize("sampling", ["summary", "raw"])
def test_the_sparse_errors_match_the_exact_curve(sampling):
    result = run({"model": "sparse", "M": 10, "signal": 0.5, "n": 16}, sampling=sampling)
    assert list(result.theory[result.theory.curve == "exact"].value) == pytest.approx([0.326354521] * 2)
    assert list(result.checks.status) == ["holds"] * 10


@pytest.mark.parametrize(
    ("change", "message"),
    [({"K": 7}, "must be even"), ({"signal": 1}, "below 1"), ({"M": 21}, "raise K"), ({"M": 257}, "256")],
)
def test_impossible_codes_are_refused(change, message):
    with pytest.raises(sim.SpecError, match=message):
        run(SMALL | change)


def test_a_users_truth_must_be_an_index():
    admits = identification.PROBLEM.admits
    assert not admits(np.array([0, 3]), M=4)
    assert all(admits(np.array([theta]), M=4) for theta in (-1, 4, 1.0))


@pytest.mark.parametrize(("model", "order"), [("sparse", 2), ("code", 1)])
@pytest.mark.parametrize("n", [1, 37, 5000])
def test_the_learner_picks_a_nearest_hypothesis(model, order, n):
    rng, point = np.random.Generator(np.random.SFC64(0)), {"model": model, "M": 12, "K": 10, "signal": 0.3}
    data = identification.draw_summary(rng, 500, identification.uniform(rng, 500, 12), **point, n=n).data
    estimates = data / n if model == "code" else data
    distances = np.linalg.norm(estimates[:, None] - identification.hypotheses(**point).targets, order, axis=2)
    chosen = identification.learner(data, **point, n=n)
    assert distances[np.arange(500), chosen] == pytest.approx(distances.min(axis=1), abs=1e-12)
