"""Names as people type them: in Greek letters, in another letter case, or with hyphens."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_SHORT = {"epsilon": "eps", "varepsilon": "eps", "lamda": "lambda", "lam": "lambda"}


def canonical(name: str, valid: Iterable[str]) -> str | None:
    """The one name in `valid` that `name` stands for, or None if there is none or several."""
    names = set(valid)
    if name in names:
        return name
    matches = [other for other in names if in_latin(other) == in_latin(name)]
    matches = matches or [other for other in names if _folded(other) == _folded(name)]
    return matches[0] if len(matches) == 1 else None


@lru_cache(maxsize=4096)
def in_latin(name: str) -> str:
    """`name` in Latin letters, with its letter case kept: the same for all spellings of one symbol."""
    latin = re.sub("[Α-Ωα-ω]", _letter_name, unicodedata.normalize("NFKC", name.strip()))
    return "_".join(_SHORT.get(part, part) for part in re.split(r"[-_ ]", latin.rstrip("_")))


def _folded(name: str) -> str:
    return in_latin(in_latin(name).lower())


def _letter_name(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0], letter[0]).split()[-1]
    return name.capitalize() if letter[0].isupper() else name.lower()
