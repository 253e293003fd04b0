"""Writing into a results folder: whole files or none, and never over a file that is not ours."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from sim.errors import RunError, UsageError

STORE = "store.sqlite"
LEDGER = ".written.json"

# For each file that we wrote: its hash, and whether a run wrote it or a later command.
Ledger = dict[str, dict[str, str]]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot use {self.path} for results: {error.strerror}") from None

    def refuse_foreign(self, names: Iterable[str]) -> None:
        ours = self._ledger()
        for name in names:
            if name not in ours and os.path.lexists(self.path / name):
                raise UsageError(
                    f"{self.path / name} was not written by minimax-sim, and will not be overwritten. "
                    "Move it, or choose another --out."
                )

    def add(self, files: Mapping[str, bytes], by: str = "command") -> None:
        """Every file is whole on disk before any is replaced."""
        self.refuse_foreign(files)
        edited = dict(self._copies_of_edited(files))
        ledger = self._ledger() | {name: {"hash": _hash(data), "by": by} for name, data in files.items()}
        self._replace({LEDGER: json.dumps(ledger, indent=1).encode(), **edited, **files})

    def publish(self, files: Mapping[str, bytes], with_figures: bool) -> None:
        """Write a run's files, and remove ours that no longer apply, unless they were edited since."""
        before = self._ledger()
        tables = {name: _hash(data) for name, data in files.items() if name.endswith(".csv")}
        same_numbers = tables == {
            name: each["hash"] for name, each in before.items() if name.endswith(".csv")
        }
        self.add(files, by="run")
        ledger = self._ledger()
        for name, entry in before.items():
            still_applies = same_numbers and (entry["by"] != "run" or not with_figures)
            if name not in files and not still_applies:
                del ledger[name]
                with suppress(FileNotFoundError):
                    if _hash((self.path / name).read_bytes()) == entry["hash"]:
                        (self.path / name).unlink()
        if len(ledger) < len(before | dict(files)):
            self._replace({LEDGER: json.dumps(ledger, indent=1).encode()})

    def _copies_of_edited(self, files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
        """An output that the user has changed is theirs too, so it is kept under another name."""
        ledger = self._ledger()
        for name in files:
            path = self.path / name
            if path.is_file() and (found := _hash(data := path.read_bytes())) != ledger[name]["hash"]:
                yield f"{path.stem}.edited-{found[:8]}{path.suffix}", data

    def _ledger(self) -> Ledger:
        path = self.path / LEDGER
        if not path.exists():
            return {}
        try:
            ledger = json.loads(path.read_bytes())
            return {
                name: {key: ledger[name][key] for key in ("hash", "by")}
                for name in ledger
                if Path(name).name == name
            }
        except (ValueError, KeyError, TypeError):
            raise UsageError(f"{path} is damaged. Choose another --out, or empty the folder.") from None

    def _replace(self, files: Mapping[str, bytes]) -> None:
        drafts = {name: self.path / f".{name}.minimax-sim-draft" for name in files}
        try:
            for name, data in files.items():
                with drafts[name].open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            for name, draft in drafts.items():
                draft.replace(self.path / name)
        except OSError as error:
            raise RunError(f"cannot write to {self.path}: {error.strerror}") from None
        finally:
            for draft in drafts.values():
                with suppress(OSError):
                    draft.unlink()


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
