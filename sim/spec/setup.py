"""The user's `setup`: run once for each distinct set of arguments, with a seed of its own."""

import keyword
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from sim.errors import UsageError, users_traceback
from sim.model import Parameter
from sim.plugins.prepared import Prepared
from sim.spec.catalogue import blamed
from sim.spec.document import Document
from sim.spec.parts import Part, Scope, listed, spelled
from sim.spec.values import checked
from sim.work import Call, generator

_PROBES_KEPT = 16


class Setup:
    """What a search `moves` is left out of the seed, or the search would pick out the luckiest design."""

    def __init__(
        self,
        document: Document,
        part: Part,
        parameters: Mapping[str, Parameter],
        taken: Collection[str],
        moves: Collection[str],
    ) -> None:
        self.part = part
        self._document = document
        self._parameters = parameters
        self._taken = {*taken, "rng", "size"}
        self._moves = moves
        self._made: dict[str, Scope] = {}

    def added_to(self, scope: Scope) -> Scope:
        with blamed(self._document, ("setup",)):
            call = self.part.bind(scope)
            if call.key not in self._made:
                if len(self._made) >= _PROBES_KEPT and any(name in self._moves for name in call.arguments):
                    del self._made[next(iter(self._made))]
                self._made[call.key] = self._run(call)
        made = self._made[call.key]
        return Scope({**scope.values, **made.values}, made.aliases)

    def _run(self, call: Call) -> Scope:
        steady = {name: value for name, value in call.arguments.items() if name not in self._moves}
        rng = generator(self._document.spec.seed, "setup", self.part.name, listed(steady))
        try:
            made = call.function(rng, **call.arguments)
        except Exception as error:
            raise UsageError(f"{call.key} failed:\n{users_traceback(error)}") from None
        if not isinstance(made, Mapping) or not all(map(_is_name, made)):
            raise UsageError(f"{call.key} must return a dict whose keys are names")
        for name in sorted(made.keys() & self._taken):
            raise UsageError(f"{call.key} returns '{name}', which is already a name here")
        values = {name: self._shared(name, value) for name, value in made.items()}
        digests = {
            name: getattr(value, "digest", None) or f"{type(value)} {spelled(value)}"
            for name, value in values.items()
        }
        return Scope(values, {name: (call.key, digest) for name, digest in digests.items()})

    def _shared(self, name: str, value: Any) -> Any:
        if isinstance(value, np.generic) or (name in self._parameters and isinstance(value, np.ndarray)):
            value = value.tolist()
        if name in self._parameters:
            return checked(name, value, self._parameters[name])
        if value is None or type(value) in (bool, int, float, str):
            return value
        assert self.part.code
        return Prepared(name, value, self.part.code, self._document.folder)


def _is_name(key: Any) -> bool:
    return isinstance(key, str) and key.isidentifier() and not keyword.iskeyword(key)
