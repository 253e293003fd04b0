"""One mapping of a sweep, read into each entry's usual name and its values or formulas."""

import difflib
import math
import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from sim.errors import UsageError, unknown
from sim.formula import CONSTANTS, Formula
from sim.model import Parameter
from sim.results import COLUMNS
from sim.spec.document import Document
from sim.spec.fields import Where, as_list
from sim.spec.names import canonical, in_latin
from sim.spec.ranges import Range
from sim.spec.values import FLAG_WORDS, LIST_DEPTH, checked

_RESERVED = {
    **dict.fromkeys((column for table in COLUMNS.values() for column in table), "a column of the results"),
    **dict.fromkeys(("rng", "size", "data", "estimate", "target"), "an argument that functions are given"),
    **dict.fromkeys((*CONSTANTS, "and", "or", "not"), "part of the language of formulas"),
}
_WORD = re.compile(r"[^\W\d]\w*(?:[-. ][^\W\d]\w*)*")
_NUMBER = r"\d*\.?\d+(?:[eE][-+]?\d+)?"
_DASHED = re.compile(rf"(?P<left>-?{_NUMBER})(?P<space> *)[-–−](?P<right>{_NUMBER})")
_QUOTED = re.compile(r"'([^']*)'")

_parsed = lru_cache(maxsize=1024)(Formula)  # joined grids repeat their formulas


class Entries:
    """The mapping at `index` in the sweep. Its size is known before any range is spelled out."""

    def __init__(
        self, document: Document, index: int, parameters: Mapping[str, Parameter], names: Collection[str]
    ) -> None:
        self.document, self.index, self.parameters, self.plugin_names = document, index, parameters, names
        grid = document.spec.sweep[index]
        valid = {*parameters, *names}
        written_out = {*grid, *document.spec.searched}
        self.searched = {_usual(name, valid, grid) for name in document.spec.searched}
        self.written: dict[str, str] = {}
        for key in grid:
            self._add(_usual(key, valid, written_out), key)
        defaulted = [name for name, parameter in parameters.items() if parameter.default is not None]
        self.readable = {*self.written, *self.searched, *defaulted}
        self.in_play = self.readable | valid
        self.items = {name: self._items(name, grid[key]) for name, key in self.written.items()}

    def where(self, name: str) -> Where:
        return "sweep", self.index, self.written.get(name, name)

    def size(self, name: str) -> int:
        return sum(item.size if isinstance(item, Range) else 1 for item in self.items[name])

    def points(self) -> int:
        return math.prod(self.size(name) for name in self.items)

    def values(self, name: str) -> list[Any]:
        """The entry's checked values and its formulas, each once."""
        parameter = self.parameters.get(name)
        words = self._holds_words(name)
        found: list[Any] = []
        for position, item in enumerate(self.items[name]):
            try:
                if isinstance(item, Range):
                    rounded = parameter is not None and parameter.type == "whole"
                    found += [checked(name, round(x) if rounded else x, parameter) for x in item.values()]
                else:
                    value = self._text(name, item, words) if isinstance(item, str) else item
                    found.append(value if isinstance(value, Formula) else checked(name, value, parameter))
            except UsageError as error:
                message = str(error) if name in str(error).split()[:4] else f"{name}: {error}"
                raise self.document.error((*self.where(name), position), message) from None
        return list(dict.fromkeys(found))

    def _add(self, name: str, key: str) -> None:
        twin = next((other for other in self.written if in_latin(other) == in_latin(name)), None)
        if twin is not None:
            fault = f"duplicate entry: '{key}' and '{self.written[twin]}' are the same name"
        elif not name.isidentifier():
            fault = f"'{key}' cannot name a sweep entry: use letters, digits and underscores"
        elif name not in self.parameters and (role := reserved_as(name)):
            fault = f"'{key}' cannot name a sweep entry, because it is {role}"
        else:
            self.written[name] = key
            return
        raise self.document.error(("sweep", self.index, key), fault)

    def _items(self, name: str, value: Any) -> list[Any]:
        if value is None or value == []:
            raise self.document.error(self.where(name), f"{name} is empty: give it a value, or remove it")
        parameter = self.parameters.get(name)
        depth = LIST_DEPTH.get(parameter.type, 0) if parameter else 0
        if depth:
            return value if _depth(value) > depth else [value]
        return [
            self.document.validated(Range, item, (*self.where(name), position))
            if isinstance(item, dict)
            else item
            for position, item in enumerate(as_list(value))
        ]

    def _holds_words(self, name: str) -> bool:
        if name in self.parameters:
            return self.parameters[name].type == "word"
        return name in self.plugin_names and any(self._is_word(name, item) for item in self.items[name])

    def _is_word(self, name: str, item: Any) -> bool:
        """Whether a plug-in's value can be neither a formula nor a slip in one."""
        if not isinstance(item, str) or not _WORD.fullmatch(item) or item.lower() in ("nan", *CONSTANTS):
            return False
        others = self.in_play - {name}
        if any(canonical(part, others) for part in item.split("-")):
            return False
        alike = [other for other in self.readable - {name} if abs(len(other) - len(item)) <= 1]
        return not difflib.get_close_matches(item, alike, cutoff=0.65)

    def _text(self, name: str, text: str, words: bool) -> Any:
        if quoted := _QUOTED.fullmatch(text):
            return quoted[1]
        if text.lower() in FLAG_WORDS or (words and (name in self.parameters or _WORD.fullmatch(text))):
            return text
        dash = _DASHED.fullmatch(text)
        if dash and (dash["space"] or 0 <= float(dash["left"]) < float(dash["right"])):
            raise UsageError(
                f"'{text}' could be a range, two numbers or a subtraction. Write {{from: ..., to: ..., "
                "points: ...}, a list with commas, or a space on each side of the minus sign"
            )
        formula = _parsed(text)
        if not formula.names:
            return formula({})
        usual = {read: self._read_name(name, read) for read in sorted(formula.names)}
        return formula if list(usual) == list(usual.values()) else formula.renamed(usual)

    def _read_name(self, entry: str, read: str) -> str:
        name = canonical(read, self.in_play)
        if name in self.readable:
            # In `K: [2, 4]` with `d: 2^K`, K may be a free variable that must not set the parameter k.
            optional = name in self.parameters and self.parameters[name].default is not None
            if optional and len(read) == 1 and read == self.written.get(name) == name.swapcase():
                raise UsageError(
                    f"'{read}' could be the parameter {name} or a variable of your own. "
                    f"Write {name}, or choose another name"
                )
            return name
        if name is not None:
            raise UsageError(f"the formula reads {name}, which is not set in this sweep")
        hint = " Write exp(1) for e." if read == "e" else ""
        if entry in self.plugin_names and entry not in self.parameters:
            hint += f" If it is a word, write \"'{read}'\"."
        raise UsageError(unknown("name", read, self.readable - {entry}) + hint)


def reserved_as(name: str) -> str | None:
    """What a name is kept for, if anything."""
    return _RESERVED.get(name) or _RESERVED.get(canonical(name, CONSTANTS) or "")


def _usual(key: str, valid: Collection[str], beside: Collection[str]) -> str:
    """The name that `key` stands for. Beside a written `n`, `N` is a name of its own."""
    name = canonical(key, valid)
    if name is None or (name in beside and in_latin(name) != in_latin(key)):
        return unicodedata.normalize("NFKC", key)
    return name


def _depth(value: Any) -> int:
    return 1 + _depth(value[0]) if isinstance(value, list) and value else 0
