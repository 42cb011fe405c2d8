"""A reply's bytes as they are kept: blocks of whole events, each with its time of arrival."""

import zlib
from collections.abc import Iterator

import msgspec

from .models import Checkpoint

# Milliseconds since sending, how many events the reply held with this block, and its bytes.
Block = tuple[int, int, bytes]

# Small enough that the inspector unpacks little to show one page.
BLOCKS_A_CHECKPOINT = 2000


def checkpoints(run_id: str, start: int, blocks: list[Block]) -> Iterator[Checkpoint]:
    for offset in range(0, len(blocks), BLOCKS_A_CHECKPOINT):
        some = blocks[offset : offset + BLOCKS_A_CHECKPOINT]
        data = zlib.compress(msgspec.msgpack.encode(some), 1)
        yield Checkpoint(run_id=run_id, start=start + offset, events=some[-1][1], data=data)


def blocks_of(run_id: str, start: int = 0, from_event: int = 0, holding: bytes = b"") -> Iterator[Block]:
    """From the checkpoint at `start`, or the one that reaches `from_event`; `holding` skips those without it."""
    kept = Checkpoint.objects.filter(run=run_id, start__gte=start, events__gte=from_event).order_by("start")
    for data in kept.values_list("data", flat=True):
        packed = zlib.decompress(data)
        if not holding or holding in packed.lower():
            yield from msgspec.msgpack.decode(packed, type=list[Block])
