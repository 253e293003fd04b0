"""Time belief propagation beside the ldpc package, on the same code and the same received words.

Both run sum-product with the flooding schedule, on one core, and stop at a codeword. The package's scaled
min-sum, a cheaper approximation, is timed too. Building the code and compilation are left out.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.sparse

from sim.kernels.draws import coin_flips
from sim.problems.channel_coding import ldpc

ITERATIONS = 100
CASES = ((256, 0.06, 2000), (1024, 0.075, 400), (8192, 0.08, 60))  # length, f, words


def timed(
    decode: Callable[[np.ndarray], np.ndarray], sent: np.ndarray, received: np.ndarray
) -> tuple[float, int]:
    """The processor seconds for each word, and how many words were decoded wrongly."""
    decode(received[:1])
    start = time.process_time()
    decoded = decode(received)
    seconds = time.process_time() - start
    return seconds / len(sent), int((decoded != sent).any(axis=1).sum())


def theirs(code: ldpc.Ldpc, f: float, method: str) -> Callable[[np.ndarray], np.ndarray]:
    from ldpc import BpDecoder

    checks = np.tile(np.arange(code.length // 2), 6)
    matrix = scipy.sparse.csr_matrix((np.ones(checks.size, np.uint8), (checks, code.bits_of.ravel())))
    decoder = BpDecoder(
        matrix,
        error_rate=f,
        max_iter=ITERATIONS,
        bp_method=method,
        ms_scaling_factor=0.8,
        schedule="parallel",
        input_vector_type="received_vector",
    )
    return lambda words: np.array([decoder.decode(word) for word in words])


def main() -> None:
    print("\n### Belief propagation, against the ldpc package\n")
    print(f"A (3,6) code, at most {ITERATIONS} iterations. Times are for one word. The target is 1x.\n")
    print("| Length | f | Their method | ldpc | minimax-sim | Ratio | Their block errors | Ours |")
    print("|---|---|---|---|---|---|---|---|")
    rng = np.random.Generator(np.random.SFC64(0))
    for length, f, words in CASES:
        code = ldpc.code(length, 0)
        sent = code.encode(coin_flips(rng, (words, code.free.size), 0.5))
        received = sent ^ coin_flips(rng, sent.shape, f)
        fast, our_errors = timed(partial(code.correct, f=f, iterations=ITERATIONS), sent, received)
        for method in ("product_sum", "minimum_sum"):
            slow, their_errors = timed(theirs(code, f, method), sent, received)
            print(
                f"| {length} | {f} | `{method}` | {1e6 * slow:,.0f} µs | {1e6 * fast:,.0f} µs "
                f"| {slow / fast:.1f}x | {their_errors} of {words} | {our_errors} of {words} |"
            )


if __name__ == "__main__":
    main()
