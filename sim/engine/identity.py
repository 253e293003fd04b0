"""A hash of everything installed that a simulated number depends on."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

_ONLY_PRESENTS = {"analysis", "cli", "report", "configs", "experiments"}
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "numba")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _NUMERICAL_LIBRARIES}


@cache
def product_digest() -> str:
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(repr([platform.python_version_tuple()[:2], library_versions()]).encode())
    for path in sorted(package.rglob("*.py")):
        relative = path.relative_to(package)
        if relative.parts[0] not in _ONLY_PRESENTS:
            digest.update(relative.as_posix().encode() + path.read_bytes())
    return digest.hexdigest()
