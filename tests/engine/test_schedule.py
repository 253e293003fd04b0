from itertools import pairwise

import numpy as np
import pytest

from sim.engine.schedule import Block, Schedule, cover, merged, push
from sim.tally import Tally
from sim.work import Cell, generator


def schedule(width, fine=False):
    return Schedule.of(Cell("", None, None, width, fine))


@pytest.mark.parametrize("plan", [schedule(1), schedule(1, True), schedule(300), schedule(1e7)])
def test_chunks_tile_the_replicates_and_grow_to_the_cap(plan):
    starts = [plan.start(chunk) for chunk in range(80)]
    sizes = np.diff(starts)
    assert (starts[0], sizes[0], sizes[-1]) == (0, plan.first, plan.cap)
    assert np.all(np.diff(sizes) >= 0)
    for chunk, (start, stop) in enumerate(pairwise(starts)):
        assert plan.chunk_of(start) == plan.chunk_of(stop - 1) == chunk
        assert plan.rounded_up(start + 1) == plan.rounded_up(stop) == stop


def test_total_is_the_same_to_the_bit_however_the_chunks_are_shared_out():
    plan, rng = schedule(1, True), np.random.default_rng(0)
    losses = rng.lognormal(size=3001)
    edges = [plan.start(chunk) for chunk in range(plan.chunk_of(3001) + 1)] + [3001]
    chunks = [Block(a, b, Tally.of(losses[a:b], a)) for a, b in pairwise(edges)]
    totals = set()
    for _ in range(30):
        stored = []
        for a, b in pairwise([0, *sorted(rng.choice(len(chunks), 4, replace=False)), len(chunks)]):
            task = []
            for chunk in chunks[a:b]:
                push(task, chunk, plan)
            stored += task
        total = merged(stored, plan)
        totals.add((total.count, total.mean, total.squares, total.cubes, total.groups.tobytes()))
    assert len(totals) == 1
    assert total.mean == pytest.approx(losses.mean())


def test_chunk_cut_short_serves_only_its_own_count():
    plan, stored = schedule(1, True), [(0, 4), (0, 16), (16, 20), (24, 32)]
    assert cover(stored, 20, plan) == ([(0, 16), (16, 20)], [])
    assert cover(stored, 40, plan) == ([(0, 16), (24, 32)], [(16, 24), (32, 40)])
    assert cover(stored, 10, plan) == ([(0, 4)], [(4, 10)])


def test_streams_that_could_collide_do_not():
    keys = [(2**32,), (0, 1), ("a", 11), ("a1", 1), ("a", 1, "data"), ("a", 1, "truth")]
    assert len({generator(*key).random() for key in keys}) == len(keys)
