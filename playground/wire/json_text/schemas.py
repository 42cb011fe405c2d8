"""Checks JSON against a JSON Schema in a child process, because a schema can ask for endless work."""

import threading
import time
from collections import OrderedDict
from hashlib import sha256
from typing import Generic, NamedTuple, TypeVar, cast

import msgspec

from playground.isolation import Aborted, IsolatedFunction, Limits
from playground.wire.transcript import Json

T = TypeVar("T")

LIMITS = Limits(seconds=10, cpu_seconds=0.5)
MAX_REMEMBERED = 4096
# A schema that passes a limit this many times in a row is not tried for a while, so that a page with many calls loads.
MAX_ABORTS = 3
PAUSE_SECONDS = 60


class Mismatch(NamedTuple):
    path: str
    # This is in the words of the jsonschema library.
    reason: str


class Gap(NamedTuple):
    """A gap is what a valid schema leaves unchecked."""

    checks_something: bool
    # These are the first few keywords and formats that the validator does not know.
    unchecked: list[str]


class TooCostly(Exception):
    """The check takes more time, memory or depth than it is given."""


class UnusableSchema(Exception):
    """The schema is broken. The message is in the words of the library that found this."""


class Aborts(NamedTuple):
    in_a_row: int = 0
    last_time: float = 0


class Recent(Generic[T]):
    """Holds the values that were used last, by digest. Threads may share it."""

    def __init__(self) -> None:
        self._values: OrderedDict[bytes, T] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, digest: bytes) -> T | None:
        with self._lock:
            if digest in self._values:
                self._values.move_to_end(digest)
            return self._values.get(digest)

    def put(self, digest: bytes, value: T) -> None:
        with self._lock:
            self._values[digest] = value
            self._values.move_to_end(digest)
            if len(self._values) > MAX_REMEMBERED:
                self._values.popitem(last=False)


Outcome = Mismatch | Gap | TooCostly | UnusableSchema | None

# The function is given by name, so that only the child process spends time and memory on importing jsonschema.
_validate: IsolatedFunction[Outcome] = IsolatedFunction("playground.wire.json_text.validator:validate", LIMITS)
# Each outcome is wrapped in a tuple, because None is an outcome too.
_outcomes: Recent[tuple[Outcome]] = Recent()
_aborts: Recent[Aborts] = Recent()


def expect_checks() -> None:
    """Start the child process that checks schemas, so that the first check does not wait for it."""
    _validate.start_early()


def find_mismatch(schema: Json, data: bytes) -> Mismatch | None:
    """Return the most relevant way in which the JSON fails the schema. Raise `TooCostly` or `UnusableSchema`."""
    return cast(Mismatch | None, _check(schema, data))


def find_schema_flaw(schema: Json) -> Mismatch | Gap | None:
    """Return how the schema breaks its draft, or else its gap. Raise `TooCostly` or `UnusableSchema`."""
    return _check(schema, None)


def _check(schema: Json, data: bytes | None) -> Mismatch | Gap | None:
    try:
        schema_data = msgspec.json.encode(schema)
    except RecursionError:
        raise TooCostly from None
    # Checking a large schema itself may pass the limit when checking data against it does not, so they pause apart.
    schema_digest = sha256(schema_data).digest() + bytes([data is None])
    digest = schema_digest + sha256(data or b"").digest()

    remembered = _outcomes.get(digest)
    if remembered is None:
        remembered = (_validate_unless_paused(schema_digest, schema_data, data),)
        _outcomes.put(digest, remembered)

    [outcome] = remembered
    if isinstance(outcome, Exception):
        # Raising the remembered error itself would keep each caller's frames alive in its traceback.
        raise type(outcome)(*outcome.args)
    return outcome


def _validate_unless_paused(schema_digest: bytes, schema_data: bytes, data: bytes | None) -> Outcome:
    """Raise `TooCostly` if the child is killed. That is not remembered as the outcome, because it may be chance."""
    aborts = _aborts.get(schema_digest) or Aborts()
    if aborts.in_a_row >= MAX_ABORTS and time.monotonic() < aborts.last_time + PAUSE_SECONDS:
        raise TooCostly
    try:
        outcome = _validate(schema_data, data)
    except Aborted:
        _aborts.put(schema_digest, Aborts(aborts.in_a_row + 1, time.monotonic()))
        raise TooCostly from None
    if aborts.in_a_row:
        _aborts.put(schema_digest, Aborts())
    return outcome
