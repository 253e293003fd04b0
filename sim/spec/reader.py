"""YAML text to plain data and line numbers.

The data are built from the parser's events, because a YAML loader hides what is needed to catch its traps:
it reads `[1,500, 2,750]` as four numbers and splits `{b: max(1, n)}` at the comma.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from sim.errors import UsageError
from sim.spec import limits

Lines = dict[tuple[str | int, ...], int]

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_INTEGER = re.compile(rf"[-+]?{_DIGITS}")
_DECIMAL = re.compile(rf"[-+]?(?:{_DIGITS}\.?(?:{_DIGITS})?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?")
_WORDS = {
    "true": True,
    "false": False,
    ".inf": math.inf,
    "+.inf": math.inf,
    "-.inf": -math.inf,
    ".nan": math.nan,
}
_NULLS = ("~", "null", "Null", "NULL")

# Numbers joined by bare commas, that one number with thousands separators or a decimal comma would explain.
_ONE_NUMBER = re.compile(r"[-+−]?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d{3})*,\d+(?:[eE][-+]?\d+)?)")
_PADDED = re.compile(r"\d,0\d")
# YAML folds an item that is indented too far into the one above, which would make "5 - 2" of 5 and 2.
_STRAY_ITEM = re.compile(r"\n *-")


class LineFault(UsageError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def load(text: str) -> tuple[Any, Lines]:
    """The one document in `text`, and the line of each key and list item. Aliases share their data."""
    text = text.replace("\r\n", "\n").replace("\N{NO-BREAK SPACE}", " ")
    builder = _Builder(text)
    try:
        return builder.document(), builder.lines
    except YAMLError as error:
        raise _syntax_fault(error, text) from None


def _syntax_fault(error: YAMLError, text: str) -> LineFault:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        return LineFault("there is a control character here. Save the file as plain UTF-8 text", line)
    problem, opened = getattr(error, "problem", ""), getattr(error, "context_mark", None)
    context = getattr(error, "context", None) or ""
    if "\t" in text.split("\n")[min(mark.line, text.count("\n"))]:
        return LineFault("there is a tab on this line. YAML needs spaces", mark.line + 1)
    if opened and ("flow" in context or "quoted" in context or "simple key" in context):
        mark = opened
    if "flow" in context:
        hint = "Check that each bracket is closed, with commas between the items"
    elif "quoted" in context:
        hint = "Check the quotes; text with a backslash needs single ones"
    else:
        hint = "Check the indentation, put a space after each key's colon, and quote text that has ': ' in it"
    return LineFault(f"this is not valid YAML ({problem}). {hint}", mark.line + 1)


def _fault(event: Any, message: str) -> LineFault:
    return LineFault(message, event.start_mark.line + 1)


def _comma_fault(event: Any, text: str) -> LineFault:
    return _fault(
        event,
        f"'{text:.40}' is ambiguous: the comma could be a thousands separator, a decimal comma or the end of "
        "an item. Write numbers as 1500 or 0.5, and put a space after each comma between items",
    )


def _is_plain(event: Any) -> bool:
    return isinstance(event, events.ScalarEvent) and not event.style


def _is_blank(event: Any) -> bool:
    return _is_plain(event) and not event.value


class _Builder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.events: Iterator[Any] = YAML(typ="safe", pure=True).parse(text)
        self.lines: Lines = {}
        self.anchors: dict[str, Any] = {}

    def document(self) -> Any:
        found: list[Any] = []
        for event in self.events:
            if isinstance(event, events.NodeEvent) and not _is_blank(event):
                if found:
                    raise _fault(event, "a second YAML document starts here. A spec is one document")
                self.lines[()] = event.start_mark.line + 1
                found.append(self.value(event, ()))
        return found[0] if found else None

    def value(self, event: Any, path: tuple[str | int, ...]) -> Any:
        if len(path) > limits.NESTING:
            raise _fault(event, f"lists and mappings are nested more than {limits.NESTING} deep")
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise _fault(event, f"the alias *{event.anchor} has no complete anchor before it")
            return self.anchors[event.anchor]
        if event.tag is not None:
            raise _fault(event, "YAML tags are not supported. Quote text that starts with '!'")
        if isinstance(event, events.ScalarEvent):
            source = self.text[event.start_mark.index : event.end_mark.index]
            if _is_plain(event) and _STRAY_ITEM.search(source):
                raise _fault(event, "the next line could be a list item or a subtraction. Line up the dashes")
            result = _scalar(event)
        elif isinstance(event, events.SequenceStartEvent):
            result = self.sequence(event, path)
        else:
            result = self.mapping(event, path)
        if event.anchor:
            self.anchors[event.anchor] = result
        return result

    def sequence(self, start: Any, path: tuple[str | int, ...]) -> list[Any]:
        items: list[Any] = []
        runs: list[list[Any]] = []  # items with nothing but a comma between them
        while not isinstance(event := next(self.events), events.SequenceEndEvent):
            if _is_blank(event):
                raise _fault(event, "an item of this list is empty")
            if start.flow_style and _is_plain(event):
                self.rejoin(event)
                if runs and event.start_mark.index == runs[-1][-1].end_mark.index + 1:
                    runs[-1].append(event)
                else:
                    runs.append([event])
            self.lines[*path, len(items)] = event.start_mark.line + 1
            items.append(self.value(event, (*path, len(items))))
        for run in runs:
            text = ",".join(item.value for item in run) if len(run) > 1 else ""
            if _PADDED.search(text) or (len(runs) > 1 and _ONE_NUMBER.fullmatch(text)):
                raise _comma_fault(run[0], text)
        return items

    def mapping(self, start: Any, path: tuple[str | int, ...]) -> dict[str, Any]:
        result: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        previous = ""
        while not isinstance(key := next(self.events), events.MappingEndEvent):
            if not isinstance(key, events.ScalarEvent):
                raise _fault(key, "a key must be a name")
            name, event = key.value, next(self.events)
            if _is_blank(event):
                if start.flow_style and name[:1].isdigit():
                    raise _comma_fault(key, f"{previous},{name}")
                advice = "put a space after the colon" if ":" in name else "give it a value, or remove it"
                raise _fault(key, f"'{name}' is empty: {advice}")
            if name in result:
                raise _fault(key, f"duplicate key '{name}' (first on line {self.lines[*path, name]})")
            # The last piece of a split formula was parsed as a key, so a blank value follows it.
            was_split = start.flow_style and _is_plain(event) and self.rejoin(event)
            if was_split and not _is_blank(next(self.events)):
                raise _fault(event, f"put quotes around the value of '{name}'")
            previous = getattr(event, "value", "")
            self.lines[*path, name] = key.start_mark.line + 1
            result[name] = self.value(event, (*path, name))
            if name == "<<":
                inherited = self.merged(key, result.pop(name)) | inherited
        return inherited | result

    def merged(self, key: Any, sources: Any) -> dict[str, Any]:
        sources = sources if isinstance(sources, list) else [sources]
        if not all(isinstance(source, dict) for source in sources):
            raise _fault(key, "only mappings can be merged with <<")
        if sum(map(len, sources)) > limits.ENTRIES:
            raise _fault(key, f"<< can merge at most {limits.ENTRIES} keys")
        return {name: item for source in reversed(sources) for name, item in source.items()}

    def rejoin(self, event: Any) -> bool:
        """Give `event` the rest of a formula that YAML split at a comma; say whether there was any."""
        last, unclosed = event, event.value.count("(") - event.value.count(")")
        while unclosed > 0:
            last = next(self.events)
            if not _is_plain(last):
                raise _fault(event, f"the parentheses in '{event.value}' do not match")
            unclosed += last.value.count("(") - last.value.count(")")
        if last is not event:
            event.value = self.text[event.start_mark.index : last.end_mark.index]
            event.end_mark = last.end_mark
        return last is not event


def _scalar(event: Any) -> Any:
    text = event.value
    if event.style:
        return text
    if _DECIMAL.fullmatch(text):
        if math.isinf(float(text)) or len(text) > 400:
            raise _fault(event, f"the number {text:.40} is too large")
        return int(text) if _INTEGER.fullmatch(text) else float(text)
    return None if text in _NULLS else _WORDS.get(text.lower(), text)
