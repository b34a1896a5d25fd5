"""One object for each distinct type or constant, so that `is` compares them."""

from _thread import allocate_lock
from collections.abc import Hashable
from typing import Any
from weakref import ref

_FIRST_SWEEP = 1024


class Interner:
    """Holds its objects weakly: nothing outlives the modules that use it.

    Keys are held strongly. One that led to a global would keep its whole module alive, so such a
    key holds an `id` instead, which stays unique for as long as the object for the key lives.
    """

    def __init__(self) -> None:
        self._objects: dict[Hashable, ref[Any]] = {}
        self._lock = allocate_lock()
        self._sweep_at = _FIRST_SWEEP

    def get(self, *key: Any) -> Any:
        """The one object that a class makes of these arguments. The class comes first."""
        found = self._objects.get(key)
        return (found and found()) or self.add(key, key[0](*key[1:]))

    def add(self, key: Hashable, candidate: Any) -> Any:
        """The object for `key`: `candidate`, unless there is one already."""
        with self._lock:
            found = self._objects.get(key)
            if found and (earlier := found()):
                return earlier
            if len(self._objects) >= self._sweep_at:
                self._objects = {other: each for other, each in self._objects.items() if each()}
                self._sweep_at = max(_FIRST_SWEEP, 2 * len(self._objects))
            self._objects[key] = ref(candidate)
            return candidate
