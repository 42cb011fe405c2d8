"""Half a character in a JSON escape, such as a lone \\ud83d, is not text that can be stored or shown.

A provider may also split a pair across two deltas. So each lone half is parked on a private-use code point before
the JSON is decoded, and the text that it lands in rejoins it with its other half or replaces it with U+FFFD.
"""

import re

OFFSET = 0x10F800 - 0xD800
ESCAPE = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u(d[89a-f][0-9a-f]{2})", re.IGNORECASE)
PARKED = re.compile("[\U0010f800-\U0010ffff]+")


def park(data: bytes) -> bytes:
    return ESCAPE.sub(lambda found: chr(int(found[1], 16) + OFFSET).encode() if found[1] else found[0], data)


def awaits_other_half(text: str) -> bool:
    return "\U0010f800" <= text[-1:] < "\U0010fc00"


def rejoin(text: str) -> str:
    return PARKED.sub(_decode, text)


def _decode(found: re.Match[str]) -> str:
    units = b"".join((ord(half) - OFFSET).to_bytes(2) for half in found[0])
    return units.decode("utf-16-be", "replace")
