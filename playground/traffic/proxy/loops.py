"""Stops a client that sends the same failing request again and again without a pause. Each failure may be billed."""

import time
import zlib
from collections.abc import Callable, Hashable
from itertools import takewhile

from msgspec import Raw, Struct

from playground.language.phrases import Phrase
from playground.language.refusals import Refused
from playground.traffic.segments import is_reply
from playground.wire.replies.endings import Ending
from playground.wire.requests.client_body import ClientBody

from . import wording

STOPPED_SECONDS = 60
MOST_REMEMBERED = 10_000
# The provider asks for the request again later, and bills nothing for now.
BUSY_CAUSES = ("rate_limit", "overloaded")
# The playground could not read or keep the reply, which may have been a good one for the client.
UNREAD_CAUSES = ("unreadable", "content_limit", "part_limit", "stream_limit", "event_limit")


class Tolerance(Struct, frozen=True):
    most_failures: int
    # After a pause of this length, the count starts again.
    pause_seconds: float


# A client that backs off pauses for this long within a few tries.
USUAL = Tolerance(most_failures=10, pause_seconds=1.5)
WHILE_BUSY = Tolerance(most_failures=30, pause_seconds=0.2)


class Failures(Struct, frozen=True):
    in_a_row: int
    last_at: float
    reason: Phrase
    tolerance: Tolerance


def is_sdk_retry(headers: dict[str, str]) -> bool:
    """The OpenAI and Anthropic SDKs number their retries, and pause before each."""
    return headers.get("x-stainless-retry-count", "0") != "0"


def request_digest(body: ClientBody) -> int:
    """Leave out the replies at the end of the history. opencode adds each broken reply there before it tries again.

    A checksum is enough, because only one token's failing requests are compared.
    """
    if body.fields is None:
        return zlib.crc32(body.data)
    parts: list[bytes | Raw] = []
    for name, written in body.written.items():
        parts.append(name.encode())
        if isinstance(written, list):
            replies = list(takewhile(is_reply, reversed(body.fields[name])))
            parts += written[: len(written) - len(replies)]
        else:
            parts.append(written)
    return zlib.crc32(b"".join(parts))


class LoopGuard:
    """It knows the calls of one process. A key stands for a token, an address and a `request_digest`."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.failures: dict[Hashable, Failures] = {}

    def admit(self, key: Hashable, has_paused: bool = False) -> int:
        """Return how many failures this request directly follows. Raise `Refused` if they are too many.

        Equal requests that are retried side by side hide each other's pauses, so `has_paused` vouches for one.
        """
        failures = self.failures.get(key)
        if failures is None:
            return 0
        pause = self.clock() - failures.last_at
        tolerance = failures.tolerance
        if failures.in_a_row >= tolerance.most_failures and pause < STOPPED_SECONDS:
            raise Refused(wording.RETRY_LOOP(times=failures.in_a_row, seconds=STOPPED_SECONDS, failure=failures.reason))
        if has_paused or pause >= tolerance.pause_seconds:
            return 0
        return failures.in_a_row

    def note_ending(self, key: Hashable, earlier_failures: int, ending: Ending) -> None:
        """`earlier_failures` is what `admit` returned, so that equal requests that fail together count once."""
        self.failures.pop(key, None)
        has_failed = ending.status in ("failed", "interrupted") and ending.cause not in UNREAD_CAUSES
        if not has_failed or ending.message is None:
            return
        tolerance = USUAL
        if ending.cause in BUSY_CAUSES:
            tolerance = WHILE_BUSY
        self.failures[key] = Failures(earlier_failures + 1, self.clock(), ending.message, tolerance)
        if len(self.failures) > MOST_REMEMBERED:
            del self.failures[next(iter(self.failures))]
