"""The digests by which a call finds the call whose history it continues.

Only the two ends of a history are read, so this takes the same time however long it is.
"""

from functools import cache
from itertools import takewhile

from msgspec import Struct

from playground.catalog.types import Format
from playground.traffic import segments
from playground.wire.transcript import Json

# No more than this many messages are read at each end.
MOST_ITEMS = 60
# A call may continue one that is this many replies back, if those between did not come this way.
REPLIES_BACK = 3


class HistoryEnd(Struct, frozen=True):
    """The digests of a history that ends at some message."""

    # It covers the system prompt, the opening and the last two exchanges.
    exact: bytes
    # It covers only the last reply and what followed it, so it survives a change further up.
    last_exchange: bytes
    # It covers only what followed the last reply. It equals `last_exchange` if there is no reply.
    last_input: bytes
    has_reply: bool


class History:
    """The messages of one body."""

    def __init__(self, format: Format, body: Json) -> None:
        self.items = segments.history_of(format, body)
        self.opening = list(takewhile(lambda item: not segments.is_reply(item), self.items[:MOST_ITEMS]))
        self._segments = cache(self._read_item)
        system = [segment.digest for segment in segments.system_segments(format, body)]
        opening = [digest for index in range(len(self.opening)) for _, digest in self._segments(index)]
        self._start = b"".join(system + opening)
        self._replies = self._last_replies()

    @property
    def question(self) -> str:
        """Return the text of the last user message before the first reply, or else of the first after it."""
        items = [*reversed(self.opening), *self.items[:MOST_ITEMS]]
        return next(filter(None, map(segments.question_in, items)), "")

    def ends(self) -> list[HistoryEnd]:
        """Return the end of the whole history, and then its end before each of the last replies, latest first."""
        positions = [len(self.items), *(reply.start for reply in self._replies[:REPLIES_BACK])]
        return [self._end_at(position, self._replies[index:]) for index, position in enumerate(positions)]

    def _end_at(self, end: int, replies: list[range]) -> HistoryEnd:
        if not replies:
            last_input = self._digests(max(0, end - MOST_ITEMS), end)
            return HistoryEnd(self._start + last_input, last_input, last_input, has_reply=False)
        return HistoryEnd(
            exact=self._start + self._digests(replies[:2][-1].start, end),
            last_exchange=self._digests(replies[0].start, end),
            last_input=self._digests(replies[0].stop, end),
            has_reply=True,
        )

    def _last_replies(self) -> list[range]:
        """Return the positions of each of the last replies, latest first. One reply may be several items."""
        replies: list[range] = []
        for index in reversed(range(len(self.items))[-MOST_ITEMS:]):
            if not segments.is_reply(self.items[index]):
                continue
            if replies and replies[-1].start == index + 1:
                replies[-1] = range(index, replies[-1].stop)
            else:
                replies.append(range(index, index + 1))
        return replies

    def _digests(self, start: int, end: int) -> bytes:
        """Clients drop reasoning and rewrite system messages from one call to the next, so neither counts."""
        found = [each for index in range(start, end) for each in self._segments(index)]
        return b"".join(digest for kind, digest in found if kind not in ("reasoning", "system"))

    def _read_item(self, index: int) -> list[tuple[str, bytes]]:
        return [(segment.kind, segment.digest) for segment in segments.item_segments(self.items[index])]
