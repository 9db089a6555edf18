"""Random choices as pure functions of a seed and a position, so that no result depends on the order of work."""

import hashlib

import numpy as np


def derive_seed(*parts: object) -> int:
    """A 63-bit seed from the names and numbers that identify a piece of work."""
    digest = hashlib.sha256("/".join(map(str, parts)).encode()).digest()
    return int.from_bytes(digest[:8], "little") >> 1


def generator_for(*parts: object) -> np.random.Generator:
    return np.random.default_rng(derive_seed(*parts))


class Shuffled:
    """An endless stream of the numbers in `pool`, shuffled anew for each pass."""

    def __init__(self, pool: np.ndarray, *seed_parts: object) -> None:
        self._pool = pool
        self._seed_parts = seed_parts
        self._pass_number = -1
        self._order = pool

    def span(self, start: int, count: int) -> np.ndarray:
        pieces = [self._pool[:0]]
        while count:
            pass_number, offset = divmod(start, len(self._pool))
            if pass_number != self._pass_number:
                self._pass_number = pass_number
                self._order = generator_for(*self._seed_parts, pass_number).permutation(self._pool)
            pieces.append(self._order[offset : offset + count])
            start, count = start + len(pieces[-1]), count - len(pieces[-1])
        return np.concatenate(pieces)

    def batch(self, step: int, size: int) -> np.ndarray:
        return self.span(step * size, size)
