"""A value made by `setup`, which many replicates, estimators and workers share."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from sim.errors import UsageError
from sim.plugins.code import Code, by_value
from sim.plugins.fingerprint import Fingerprint
from sim.plugins.randomness import generators_of


class Prepared:
    """Kept as a pickle, so that each user gets an object of its own, around the same read-only arrays."""

    def __init__(self, name: str, value: Any, maker: Code, folder: Path) -> None:
        fingerprint = Fingerprint(maker.namespace, str(folder))
        is_plain = isinstance(value, np.ndarray) and not value.dtype.hasobject
        self.digest = fingerprint.seal(fingerprint.of(value), "" if is_plain else maker.digest)
        self.is_random = bool(generators_of(value))
        self._maker = None if is_plain else maker  # brings the value's classes and functions to a worker
        buffers: list[pickle.PickleBuffer] = []
        try:
            self._pickled = by_value(value, fingerprint.modules.values(), buffers.append)
        except Exception as error:
            raise UsageError(f"'{name}' cannot be sent to workers: {error}") from None
        self._buffers = [bytes(buffer.raw()) for buffer in buffers]

    def fresh(self) -> Any:
        return pickle.loads(self._pickled, buffers=self._buffers)
