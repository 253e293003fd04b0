"""The kinds of field in a spec's model: each reads the forms that people write, and tells editors of them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, WithJsonSchema, model_validator

from sim.errors import UsageError, unknown
from sim.formula import Formula
from sim.spec.names import canonical
from sim.spec.values import number, shown, whole

Where = tuple[str | int, ...]
JsonSchema = dict[str, Any]

TEXT: JsonSchema = {"type": "string"}
NUMERIC: JsonSchema = {"type": ["number", "string"]}


class Fault(UsageError):
    """A fault at `where`, counted from the value that is being read."""

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where = where


@dataclass(frozen=True, eq=False)
class AlsoWritten:
    """Adds to a field's JSON Schema the short forms that `others` derives from its full form."""

    others: Callable[[JsonSchema], list[JsonSchema]]

    def __get_pydantic_json_schema__(self, core: Any, handler: Callable[[Any], JsonSchema]) -> JsonSchema:
        full = handler(core)
        return {"anyOf": [full, *self.others(full)]}


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def with_known_keys(value: Any, keys: Collection[str]) -> dict[str, Any]:
    """A mapping with its keys in their usual spelling, and without those set to null."""
    if not isinstance(value, dict):
        raise Fault(f"expected a mapping with keys among {', '.join(keys)}, not {shown(value)}")
    result = {}
    for written, item in value.items():
        key = canonical(written, keys)
        if key is None:
            raise Fault(unknown("key", written, keys), written)
        if key in result:
            raise Fault(f"duplicate key '{written}'", written)
        result[key] = item
    return {key: item for key, item in result.items() if item is not None}


class Section(BaseModel):
    """A mapping with a fixed set of keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def written_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def spelled_out(cls, value: Any) -> Any:
        """The full form of what was written."""
        return with_known_keys(value, cls.written_keys())

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: Any) -> Any:
        return value if isinstance(value, cls) else cls.spelled_out(value)


def one_of(*words: str) -> BeforeValidator:
    def read(value: Any) -> str:
        word = canonical(str(value), words)
        if word is None:
            raise Fault(unknown("value", f"{value!s:.60}", words))
        return word

    return BeforeValidator(read)


def label(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Fault(f"expected text, not {shown(value)}")
    return str(value)


def name(value: Any) -> str:
    text = label(value).strip()
    if not text:
        raise Fault("expected a name, not empty text")
    return text


def reference(value: Any) -> Any:
    if callable(value):
        return value
    text = name(value)
    if "," in text and ".py:" not in text:
        raise Fault(f"write a list in brackets: [{text}]")
    return text


def formula_text(value: Any) -> str:
    return Formula(str(value) if isinstance(value, bool) else label(value)).text


def quantity(value: Any) -> float | str:
    """A number, or the text of a formula that reads names."""
    if isinstance(value, str) and Formula(value).names:
        return formula_text(value)
    return float(number("the value", value))


def _ordered_pair(value: Any) -> tuple[float | str, float | str]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise Fault("expected two ends, as [low, high]")
    low, high = map(quantity, value)
    if any(end in (float("inf"), float("-inf")) for end in (low, high)):
        raise Fault("the two ends must be finite")
    if isinstance(low, float) and isinstance(high, float) and low >= high:
        raise Fault(f"the low end ({low:g}) must be below the high end ({high:g})")
    return low, high


PAIR: JsonSchema = {"type": "array", "items": NUMERIC, "minItems": 2, "maxItems": 2}

# Annotations for a list that a single value may stand for, and for a number that may be written as text.
SINGLE = BeforeValidator(as_list)
SINGLE_SCHEMA = AlsoWritten(lambda full: [full["items"]])
REAL = BeforeValidator(lambda value: number("the value", value))
WHOLE = BeforeValidator(lambda value: whole("the value", value))
OR_TEXT = AlsoWritten(lambda _: [TEXT])

Label = Annotated[str, PlainValidator(label), WithJsonSchema(NUMERIC)]
Name = Annotated[str, PlainValidator(name), WithJsonSchema(NUMERIC)]
Names = Annotated[list[Name], SINGLE, SINGLE_SCHEMA]
Reference = Annotated[str | Callable[..., Any], PlainValidator(reference), WithJsonSchema(TEXT)]
FormulaText = Annotated[str, PlainValidator(formula_text), WithJsonSchema(NUMERIC)]
Real = Annotated[float, REAL, OR_TEXT]
Quantity = Annotated[float | str, PlainValidator(quantity), WithJsonSchema(NUMERIC)]
Pair = Annotated[tuple[float | str, float | str], PlainValidator(_ordered_pair), WithJsonSchema(PAIR)]
