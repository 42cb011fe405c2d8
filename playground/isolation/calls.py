"""The two ways to isolate work: a new process for one large call, and a lasting process for many small ones."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pkgutil import resolve_name
from queue import LifoQueue
from typing import Any, Generic, TypeVar

from .parent import MEMORY_BYTES, SECONDS, Aborted, ChildProcess, Limits

T = TypeVar("T")

# The second child starts only when two calls overlap. It keeps one caller's slow calls from holding up everyone else.
MAX_LASTING_CHILDREN = 2

# Large calls queue, so that the memory of their children does not add up.
one_at_a_time = threading.Lock()


def call_isolated(
    function: Callable[..., T], *arguments: Any, seconds: float = SECONDS, memory_bytes: int = MEMORY_BYTES
) -> T:
    """Return what the function returns, or raise what it raises. Raise `Aborted` if it passes a limit or crashes.

    The function, its arguments and its result are pickled. Its module must be importable without setting up Django.
    """
    limits = Limits(seconds=seconds, memory_bytes=memory_bytes)
    with one_at_a_time, closing(ChildProcess(limits)) as child:
        return child.call(function, *arguments)


class IsolatedFunction(Generic[T]):
    """A function, named as "module:function", that is called as by `call_isolated` but in a child that lasts.

    The child starts on first use, and again after a call that was aborted or raised an error. Threads may share this.
    A call may be made twice, so the function must have no side effects.
    """

    def __init__(self, name: str, limits: Limits) -> None:
        self._name = name
        self._limits = limits
        # None stands for a child that has not been started. The child that was used last is used first.
        self._idle: LifoQueue[ChildProcess | None] = LifoQueue()
        for _ in range(MAX_LASTING_CHILDREN):
            self._idle.put(None)
        self._early_start: threading.Thread | None = None
        self._was_used = False

    def start_early(self) -> None:
        """Start the first child in the background, so that it gets ready while the caller does other work."""
        if not self._was_used:
            self._was_used = True
            thread = threading.Thread(target=self._start_if_needed, name="isolation-start", daemon=True)
            thread.start()
            self._early_start = thread

    def __call__(self, *arguments: Any) -> T:
        self._was_used = True
        if self._early_start:
            self._early_start.join()
        child = self._idle.get()
        result: T
        try:
            if child is not None and child.is_alive:
                try:
                    result = child.call(_call_by_name, self._name, arguments)
                    return result
                except Aborted as aborted:
                    # The child may have been dying before this call, so only a new child's crash blames the call.
                    if aborted.cause != "crash":
                        raise
            child = self._replace(child)
            result = child.call(_call_by_name, self._name, arguments)
            return result
        finally:
            self._idle.put(child)

    def close(self) -> None:
        """End the children, once their calls have returned. A later call starts a new one."""
        children = [self._idle.get() for _ in range(MAX_LASTING_CHILDREN)]
        for child in children:
            if child:
                child.close()
            self._idle.put(None)

    def _start_if_needed(self) -> None:
        """Start a child unless one is idle. If that fails, the first call tries again and reports the error."""
        child = self._idle.get()
        try:
            with suppress(Aborted, OSError):
                child = child or self._replace(None)
        finally:
            self._idle.put(child)

    def _replace(self, ended: ChildProcess | None) -> ChildProcess:
        if ended:
            ended.close()
        child = ChildProcess(self._limits)
        # Starting and importing must not use up the processor time of the first call.
        child.call(_import, self._name, limit_cpu=False)
        return child


def _import(name: str) -> None:
    resolve_name(name)


def _call_by_name(name: str, arguments: tuple[Any, ...]) -> Any:
    return resolve_name(name)(*arguments)
