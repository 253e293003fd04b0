"""The experiments that come with the package."""

from itertools import takewhile
from pathlib import Path

from sim.errors import UsageError, unknown

_PACKAGE = Path(__file__).parent.parent


def experiments() -> dict[str, Path]:
    """A wheel holds them inside the package, and a checkout beside it."""
    root = _PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent
    worked = {path.parent.name: path for path in root.glob("experiments/*/spec.yaml")}
    return dict(sorted((worked | {path.stem: path for path in root.glob("configs/*.yaml")}).items()))


def located(spec: str | Path) -> Path:
    """The file that a path, a folder with a spec.yaml, or a shipped experiment's name stands for."""
    path = Path(spec)
    for candidate in (path, path / "spec.yaml"):
        if candidate.is_file():
            return candidate
    if path.suffix or len(path.parts) > 1:
        raise UsageError(f"{spec}: no such file")
    shipped = experiments()
    if str(spec) not in shipped:
        hint = f" For the file here, write {spec}.yaml." if Path(f"{spec}.yaml").is_file() else ""
        raise UsageError(unknown("experiment", str(spec), shipped) + hint)
    return shipped[str(spec)]


def name_of(file: Path) -> str:
    """A study's name, which is also that of its results folder."""
    return file.resolve().parent.name if file.stem == "spec" else file.stem


def point_of(file: Path) -> str:
    """What an experiment shows: the comment that opens its spec."""
    lines = takewhile(lambda line: line.startswith("#"), file.read_text(encoding="utf-8").splitlines())
    return " ".join(line.lstrip("# ") for line in lines)
