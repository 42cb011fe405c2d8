"""An image in a form that providers take."""

from msgspec import Struct

from playground.language.phrases import Phrase


class FittedImage(Struct, frozen=True):
    data: bytes
    media_type: str
    # This says what was changed. It is None if the bytes are the user's own.
    note: Phrase | None = None
