"""Gives deeply nested calls, such as those of templates and imports, one block of memory for their frames.

CPython keeps frames in blocks of 16 KiB, and frees a block as soon as its first frame returns. A loop that happens to
make calls across the end of a block asks the system for memory at every call, which can double a page's time.
"""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# A word has 8 bytes, so the frame is just over 256 KiB. Its block has 512 KiB, the next power of two.
# Pages of memory that no frame reaches cost nothing.
FRAME_WORDS = 2**15


def with_stack_room(work: Callable[[], T]) -> T:
    """Call `work` from a frame so large that its block has room for all the frames that follow."""
    return work()


with_stack_room.__code__ = with_stack_room.__code__.replace(co_stacksize=FRAME_WORDS)
