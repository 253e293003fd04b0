"""Numba's cache watches only a function's own file, so code inlined from another would go stale."""

import inspect
from importlib import import_module
from pathlib import Path

import pytest
from numba.extending import is_jitted

import sim

ROOT = Path(sim.__file__).parent
COMPILED = [
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts)
    for path in sorted([*ROOT.glob("kernels/*.py"), *ROOT.glob("problems/**/*.py")])
    if "njit" in path.read_text() or path.stem == "loops"
]


@pytest.mark.parametrize("name", COMPILED)
def test_compiled_loops_import_nothing_from_the_package(name):
    module = import_module(name)
    assert any(map(is_jitted, vars(module).values()))
    lines = [line.split() for line in inspect.getsource(module).splitlines()]
    imported = {words[1].partition(".")[0] for words in lines if words[:1] in (["import"], ["from"])}
    assert "numba" in imported
    assert not imported & {"sim", ""}
