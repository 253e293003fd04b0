"""A spec that has been read, and that can say where in its source a fault lies."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sim.errors import SpecError, UsageError
from sim.spec import limits
from sim.spec.fields import Fault, Where
from sim.spec.names import canonical
from sim.spec.overrides import apply
from sim.spec.plain import plain, portable
from sim.spec.reader import LineFault, Lines, load
from sim.spec.schema import Spec
from sim.spec.shipped import name_of

Model = TypeVar("Model", bound=BaseModel)


@dataclass
class Document:
    name: str
    folder: Path
    file: Path | None = None
    text: str = ""  # before overrides
    data: Any = None  # after them
    lines: Lines = field(default_factory=dict)
    overridden: list[tuple[Where, str]] = field(default_factory=list)
    spec: Spec = field(init=False)

    @cached_property
    def written(self) -> dict[str, Any]:
        """The spec as given, after overrides, in a form that JSON can hold."""
        return portable(self.data)

    def error(self, where: Where, message: str) -> SpecError:
        """An error at the nearest place to `where` that the source has."""
        path = _nearest(self.data, where)
        for place, override in reversed(self.overridden):
            made_by_it = self.file is not None and path == place[:1] and path not in self.lines
            if made_by_it or path[: len(place)] == place:
                return SpecError(f"--set {override}: {message}")
        if self.file is None:
            return SpecError(f"spec{''.join(f'[{step!r}]' for step in path)}: {message}")
        while path and path not in self.lines:
            path = path[:-1]
        return SpecError(f"{self.file}:{self.lines.get(path, 1)}: {message}")

    def validated(self, model: type[Model], value: Any, where: Where = ()) -> Model:
        """`value`, which stands at `where`, as a `model`."""
        try:
            return model.model_validate(value)
        except ValidationError as error:
            first = error.errors()[0]
        where = (*where, *first["loc"])
        cause = first.get("ctx", {}).get("error")
        if first["type"] == "missing":
            message = f"the key '{where[-1]}' is missing"
            where = where[:-1]
        elif first["type"] == "too_short":
            message = "the list is empty"
        elif cause is not None:
            message = str(cause)
        else:
            message = f"{first['msg'].replace('Input should', 'it must')}, not {first['input']!r:.60}"
        keys = ".".join(step for step in _nearest(self.data, where) if isinstance(step, str))
        raise self.error((*where, *getattr(cause, "where", ())), f"{keys}: {message}" if keys else message)


def read(source: Path | Mapping[str, Any], overrides: Sequence[str] = ()) -> Document:
    """Read a spec from a file or a dict, apply `--set KEY=VALUE` overrides, and check its keys."""
    if isinstance(source, Mapping):
        document = Document("study", Path.cwd(), data=source)
    else:
        document = _from_file(Path(source))
    try:
        document.data = plain(document.data)
    except Fault as fault:
        raise document.error(fault.where, str(fault)) from None
    if not isinstance(document.data, dict):
        raise document.error((), "a spec needs the keys `problem` and `sweep`, each written as `key: value`")
    if document.file is None:
        document.text = json.dumps(portable(document.data), indent=2, ensure_ascii=False)
    for override in overrides:
        try:
            document.overridden += [(place, override) for place in apply(override, document.data)]
        except UsageError as error:
            raise SpecError(f"--set {override}: {error}") from None
    document.spec = document.validated(Spec, document.data)
    return document


def _from_file(file: Path) -> Document:
    try:
        with file.open("rb") as stream:
            content = stream.read(limits.FILE_BYTES + 1)
        if len(content) > limits.FILE_BYTES:
            raise SpecError(f"{file}: a spec file may hold at most {limits.FILE_BYTES // 2**20} MiB")
        text = content.decode("utf-8-sig")
        data, lines = load(text)
    except OSError as error:
        raise SpecError(f"{file}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SpecError(f"{file}:{line}: this is not UTF-8 text. Save the file as UTF-8") from None
    except LineFault as fault:
        raise SpecError(f"{file}:{fault.line}: {fault}") from None
    return Document(name_of(file), file.absolute().parent, file, text, data, lines)


def _nearest(node: Any, where: Where) -> Where:
    """The longest start of `where` that leads through `node`, in the spelling and the shape of the source."""
    if not where:
        return ()
    step, rest = where[0], where[1:]
    if isinstance(node, list):
        if isinstance(step, int):
            return (step, *_nearest(node[step], rest)) if 0 <= step < len(node) else ()
        found = ((index, _nearest(item, where)) for index, item in enumerate(node))
        return next(((index, *path) for index, path in found if path), ())
    if isinstance(node, Mapping):
        if isinstance(step, int):
            return _nearest(node, rest)
        key = canonical(step, map(str, node))
        if key is not None and key in node:
            return (key, *_nearest(node[key], rest))
    return ()
