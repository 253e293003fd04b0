"""The user's `setup`: run once for each distinct set of arguments, with a seed of its own."""

import keyword
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from sim.errors import users_traceback
from sim.spec.catalogue import blamed
from sim.spec.document import Document
from sim.spec.parts import Part, Scope
from sim.work import Call, generator


class Setup:
    def __init__(self, document: Document, part: Part, taken: Collection[str]) -> None:
        self.part = part
        self._document = document
        self._taken = {*taken, "rng", "size"}
        self._made: dict[str, Scope] = {}

    def added_to(self, scope: Scope) -> Scope:
        with blamed(self._document, ("setup",)):
            call = self.part.bind(scope)
        if call.key not in self._made:
            self._made[call.key] = self._run(call)
        made = self._made[call.key]
        return Scope({**scope.values, **made.values}, made.aliases)

    def _run(self, call: Call) -> Scope:
        import joblib

        try:
            made = call.function(generator(self._document.spec.seed, "setup", call.key), **call.arguments)
        except Exception as error:
            raise self._document.error(("setup",), f"{call.key} failed:\n{users_traceback(error)}") from None
        if not isinstance(made, Mapping) or not all(map(_is_name, made)):
            raise self._document.error(("setup",), f"{call.key} must return a dict whose keys are names")
        for name in sorted(made.keys() & self._taken):
            raise self._document.error(
                ("setup",), f"{call.key} returns '{name}', which is already a name here"
            )
        values = {name: _frozen(value) for name, value in made.items()}
        return Scope(values, {name: (call.key, joblib.hash(value)) for name, value in values.items()})


def _is_name(key: Any) -> bool:
    return isinstance(key, str) and key.isidentifier() and not keyword.iskeyword(key)


def _frozen(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.copy(order="K")
        value.flags.writeable = False
    return value.item() if isinstance(value, np.generic) else value
