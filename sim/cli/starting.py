"""The commands that start a study: new and schema."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sim.errors import UsageError

SCHEMA = "minimax-sim.schema.json"
_TEMPLATES = Path(__file__).with_name("templates")


def _schema() -> str:
    from sim.spec.schema import json_schema

    return json.dumps(json_schema(), indent=2) + "\n"


def schema() -> None:
    """Print the JSON Schema of a spec, for an editor."""
    print(_schema(), end="")


def new(
    name: Annotated[Path, typer.Argument(help="The study's name: it writes NAME.yaml.")],
    plugin: Annotated[
        bool, typer.Option("--plugin", help="Also write NAME.py, with a model and estimators.")
    ] = False,
) -> None:
    """Write a commented spec to start from, and the schema that lets an editor check it."""
    if not name.name or ":" in name.name:
        raise UsageError(f"'{name}' cannot name a study")
    spec = name if name.suffix in (".yaml", ".yml") else name.with_name(f"{name.name}.yaml")
    code = spec.with_suffix(".py")

    def filled(template: str) -> str:
        text = (_TEMPLATES / template).read_text(encoding="utf-8")
        for function in ("model", "mean", "median"):
            text = text.replace(
                f"PLUGIN:{function}", json.dumps(f"{code.name}:{function}", ensure_ascii=False)
            )
        return text.replace("TITLE", json.dumps(spec.stem, ensure_ascii=False)).replace("SCHEMA", SCHEMA)

    files = (
        {spec: filled("plugin.yaml"), code: filled("plugin.py.txt")}
        if plugin
        else {spec: filled("builtin.yaml")}
    )
    for path in files:
        if path.exists():
            raise UsageError(f"{path} already exists, and was left as it is")
    try:
        spec.parent.mkdir(parents=True, exist_ok=True)
        for path, text in (files | {spec.with_name(SCHEMA): _schema()}).items():
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write {error.filename}: {error.strerror}") from None
    print(f"Wrote {' and '.join(map(str, files))}. Next: minimax-sim run {spec}")
