"""Finished work, in SQLite. Holding the store open also keeps a second run out of the folder."""

import hashlib
import sqlite3
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sim.engine.identity import product_digest
from sim.engine.reads import stamp
from sim.engine.schedule import Block
from sim.errors import RunError, UsageError
from sim.tally import GROUPS, Failure, Sketch, Tally
from sim.work import Cell, Measure

FORMAT = 1
_APPLICATION_ID = 0x4D4D5853

# Five counts, three moments, the lengths of `largest` and the sketch, the first failure's number (-1: none).
_HEADER = struct.Struct("<5q3d3q")


def key_of(cell: Cell, measure: Measure) -> bytes:
    identity = repr((product_digest(), cell.key, cell.digest, measure.key))
    return hashlib.blake2b(identity.encode(), digest_size=16).digest()


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def spans(self, key: bytes) -> list[tuple[int, int]]:
        return self._connection.execute("SELECT start, stop FROM blocks WHERE key = ?", (key,)).fetchall()

    def get(self, key: bytes, start: int, stop: int) -> Block:
        blob, checksum = self._connection.execute(
            "SELECT tally, checksum FROM blocks WHERE key = ? AND start = ? AND stop = ?", (key, start, stop)
        ).fetchone()
        if checksum != _checksum(key, start, stop, blob):
            raise sqlite3.DatabaseError("a row does not match its checksum")
        return Block(start, stop, _decoded(blob))

    def put(self, key: bytes, block: Block) -> None:
        start, stop, tally = block
        blob = _encoded(tally)
        self._connection.execute(
            "INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?)",
            (key, start, stop, tally.failed, _checksum(key, start, stop, blob), blob),
        )

    def rests_on(self, key: bytes, files: Iterable[tuple[str, str]]) -> None:
        self._connection.executemany(
            "INSERT OR IGNORE INTO reads VALUES (?, ?, ?)", ((*file, key) for file in files)
        )

    def commit(self) -> None:
        self._connection.commit()


@contextmanager
def opened(path: Path | None, fresh: bool = False) -> Iterator[Store]:
    """Open and lock the store at `path`. With no path, it is a temporary file."""
    connection = None
    try:
        connection = sqlite3.connect(path or "", timeout=0)
        _prepare(connection, path)
        # A failure may have had a passing cause, and its traceback must be shown again: it is never reused.
        connection.execute("DELETE FROM blocks" if fresh else "DELETE FROM blocks WHERE failed > 0")
        _forget_what_read_changed_files(connection)
        connection.commit()
        yield Store(connection)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise UsageError(
                f"another run is using {path and path.parent}. Wait, or choose another --out."
            ) from None
        raise RunError(f"cannot use {path or 'a temporary store'}: {error}") from None
    except sqlite3.DatabaseError as error:
        raise UsageError(
            f"{path} is damaged ({error}), and was left in place. Move it away to start again, "
            "or choose another --out."
        ) from None
    finally:
        if connection:
            connection.close()


def _prepare(connection: sqlite3.Connection, path: Path | None) -> None:
    def pragma(text: str) -> int | str:
        return connection.execute(f"PRAGMA {text}").fetchone()[0]

    pragma("locking_mode = EXCLUSIVE")
    connection.execute("BEGIN EXCLUSIVE")
    if pragma("application_id") == 0 and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT}")
        connection.execute(
            "CREATE TABLE blocks (key BLOB, start INTEGER, stop INTEGER, failed INTEGER, checksum INTEGER,"
            " tally BLOB, PRIMARY KEY (key, start, stop))"
        )
        connection.execute(
            "CREATE TABLE reads (path TEXT, stamp TEXT, key BLOB, PRIMARY KEY (path, stamp, key))"
        )
    elif pragma("application_id") != _APPLICATION_ID:
        raise sqlite3.DatabaseError("it is not a minimax-sim store")
    elif (found := int(pragma("user_version"))) > FORMAT:
        raise UsageError(
            f"{path} was written by a newer minimax-sim (format {found}; this one reads {FORMAT}), and was "
            "left in place. Upgrade, or choose another --out."
        )
    elif (verdict := pragma("quick_check(1)")) != "ok":
        raise sqlite3.DatabaseError(str(verdict).splitlines()[-1])


def _forget_what_read_changed_files(connection: sqlite3.Connection) -> None:
    for file in connection.execute("SELECT DISTINCT path, stamp FROM reads").fetchall():
        if stamp(file[0]) != file[1]:
            readers = "FROM reads WHERE path = ? AND stamp = ?"
            connection.execute(f"DELETE FROM blocks WHERE key IN (SELECT key {readers})", file)
            connection.execute(f"DELETE {readers}", file)


def _checksum(key: bytes, start: int, stop: int, blob: bytes) -> int:
    return zlib.crc32(repr((key, start, stop)).encode() + blob)


def _encoded(tally: Tally) -> bytes:
    failure = tally.failure or Failure(-1, "")
    header = _HEADER.pack(
        *(tally.count, tally.failed, tally.infinite, tally.nonzero, tally.ones),
        *(tally.mean, tally.squares, tally.cubes),
        *(tally.largest.size, tally.sketch.counts.size if tally.sketch else -1, failure.replicate),
    )
    numbers = np.concatenate([tally.groups, tally.largest, *(tally.sketch or ())], dtype="<f8")
    return header + numbers.tobytes() + failure.message.encode(errors="replace")


def _decoded(blob: bytes) -> Tally:
    *summary, tail, buckets, failed_at = _HEADER.unpack_from(blob)
    numbers = np.frombuffer(blob, "<f8", GROUPS + tail + 3 * max(buckets, 0), _HEADER.size).copy()
    sketch = None
    if buckets >= 0:
        counts, lows, highs = numbers[GROUPS + tail :].reshape(3, buckets)
        sketch = Sketch(counts.astype(np.int64), lows, highs)
    failure = Failure(failed_at, blob[_HEADER.size + numbers.nbytes :].decode()) if failed_at >= 0 else None
    return Tally(*summary, numbers[GROUPS : GROUPS + tail], numbers[:GROUPS], sketch, failure)  # type: ignore[call-arg]
