"""One object for each distinct type or constant, so that `is` compares them."""

from _thread import allocate_lock
from collections.abc import Hashable
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")


class Interner(Generic[T]):
    """Holds its objects weakly: nothing outlives the modules that use it."""

    def __init__(self) -> None:
        self._objects: WeakValueDictionary[Hashable, T] = WeakValueDictionary()
        self._lock = allocate_lock()
        self.find = self._objects.get

    def add(self, key: Hashable, candidate: T) -> T:
        """The object for `key`: `candidate`, unless another thread came first."""
        with self._lock:
            return self._objects.setdefault(key, candidate)
