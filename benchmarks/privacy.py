"""Time the private mechanisms beside the pure-ldp package, on the same study.

Each side draws the data, privatises them, estimates the law and scores the estimate, on one core. Our time is
that of a whole `sim.run`, with its theory and checks; imports and compilation are left out on both sides.
"""

import random
import time
from functools import partial

import numpy as np

import sim

K, N, ALPHA = 100, 1000, 1.0
OUR_REPLICATES, THEIR_REPLICATES = 500_000, 100
TARGET = 100


def ours(mechanism: str, replicates: int) -> tuple[float, float, float]:
    """The processor seconds for each replicate, the risk and its standard error."""
    spec = {
        "problem": "private_distribution",
        "sweep": {"K": K, "n": N, "alpha": ALPHA},
        "truth": "uniform",
        "estimators": mechanism,
        "replicates": replicates,
    }
    start = time.process_time()
    results = sim.run(spec, jobs=1, quiet=True)
    seconds = time.process_time() - start
    return seconds / replicates, results.risk.risk.item(), results.risk.se.item()


def theirs(mechanism: str, replicates: int) -> tuple[float, float, float]:
    from pure_ldp import frequency_oracles as oracles

    make_client, make_server = {
        "randomized_response": (oracles.DEClient, oracles.DEServer),
        "unary_encoding": (partial(oracles.UEClient, use_oue=True), partial(oracles.UEServer, use_oue=True)),
    }[mechanism]
    random.seed(0)
    np.random.seed(0)
    rng, client, symbols = np.random.default_rng(0), make_client(ALPHA, K), range(1, K + 1)
    losses = np.empty(replicates)
    start = time.process_time()
    for replicate in range(replicates):
        server = make_server(ALPHA, K)
        server.aggregate_all([client.privatise(datum) for datum in rng.integers(1, K + 1, N).tolist()])
        estimate = np.asarray(server.estimate_all(symbols, suppress_warnings=True)) / N
        losses[replicate] = np.square(estimate - 1 / K).sum()
    seconds = time.process_time() - start
    return seconds / replicates, losses.mean(), losses.std(ddof=1) / np.sqrt(replicates)


def main() -> None:
    print("\n### Private mechanisms, against pure-ldp\n")
    print(f"K = {K}, n = {N}, alpha = {ALPHA:g}, uniform law. Times are for one replicate.\n")
    print("| Mechanism | pure-ldp | minimax-sim | Ratio | Target | Their risk (se) | Our risk (se) |")
    print("|---|---|---|---|---|---|---|")
    for mechanism in ("randomized_response", "unary_encoding"):
        ours(mechanism, 1000)
        slow, their_risk, their_se = theirs(mechanism, THEIR_REPLICATES)
        fast, our_risk, our_se = ours(mechanism, OUR_REPLICATES)
        print(
            f"| `{mechanism}` | {1e6 * slow:,.0f} µs | {1e6 * fast:.2f} µs | {slow / fast:,.0f}x | {TARGET}x "
            f"| {their_risk:.4f} ({their_se:.4f}) | {our_risk:.4f} ({our_se:.4f}) |"
        )


if __name__ == "__main__":
    main()
