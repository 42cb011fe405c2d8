"""A capture is the request that a pasted text would send, whichever language the text is in."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from playground.language.phrases import UserError, Wording
from playground.wire.importing import wording
from playground.wire.importing.findings import Finding
from playground.wire.importing.pasting.pasted import HISTORY_KEYS
from playground.wire.json_text.pasted import read_json
from playground.wire.transcript import Json

MAX_MEGABYTES = 10
# A browser copies the host as a header named authority.
SECRET_NAME = re.compile(r"auth(?!ority)|key|token|secret|password|cookie", re.IGNORECASE)
# A variable named author or keyword may be part of the prompt.
KEY_VARIABLE = re.compile(r"(?:apikey|(?<![a-z])(?:key|token|secret|password))\W*+\Z", re.IGNORECASE)

TOO_LONG = Wording("paste_too_long", "The text is too long. You can import up to %(limit)s MB.")
PROMPT_IS_COMPUTED = Wording(
    "paste_prompt_is_computed",
    "“%(field)s” gets its value from %(source)s, and Import does not run code. Put the value itself in its place.",
)


class Computed(Struct, frozen=True):
    """This stands for a value that only running the code would give."""

    # This names the variable or the line, and never holds a literal's text, because that may be a key.
    source: str
    # For a text, this is what is known of it.
    text: str = ""


@dataclass
class Capture:
    body: Any
    # This may be a path alone.
    url: str | None = None
    # The address lacks the format's own path, as in LiteLLM's log.
    is_base_url: bool = False
    method: str = "POST"
    # The names are in lower case.
    headers: dict[str, str | Computed] = field(default_factory=dict)
    # A command shows all of its headers. A log or an SDK call does not.
    shows_all_headers: bool = False
    secrets: set[str] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)

    def add_headers(self, headers: Any) -> None:
        if not isinstance(headers, dict):
            self.shows_all_headers = False
            return
        for name, value in headers.items():
            if SECRET_NAME.search(str(name)):
                self.add_secret(value)
            self.headers[str(name).lower()] = value if isinstance(value, Computed) else str(value)

    def add_secret(self, value: Any) -> None:
        """Remember the last word of a value such as `Bearer KEY` or `user:password`."""
        text = known_text(value)
        if text:
            self.secrets.add(re.split(r"[:\s]", text.strip())[-1])

    def use_fields(self, fields: Any) -> None:
        """Make the body of fields that code gave. A computed field is listed, or refused if it is the prompt."""
        if isinstance(fields, Computed):
            raise UserError(PROMPT_IS_COMPUTED(field="body", source=fields.source))
        if not isinstance(fields, dict):
            return
        literal: Json = {}
        for name, value in fields.items():
            computed = _first_computed(value)
            if computed is None:
                literal[name] = value
            elif name in HISTORY_KEYS:
                raise UserError(PROMPT_IS_COMPUTED(field=name, source=computed.source))
            else:
                problem = wording.VALUE_IS_COMPUTED(source=computed.source)
                self.findings.append(Finding.of_change(str(name)[:60], problem, wording.DROP_FIELD()))
        # Reading it as JSON applies the same limits as to any other body.
        self.body = read_json(json.dumps(literal))


def known_text(value: Any) -> str | None:
    """Return a text, or what is known of a computed one."""
    if isinstance(value, Computed):
        return value.text or None
    if isinstance(value, str):
        return value
    return None


def joined(pieces: list[Any]) -> str | Computed:
    """Return the text that the pieces make. A computed piece stands in it as a dollar sign."""
    texts = []
    for piece in pieces:
        if isinstance(piece, Computed):
            texts.append(piece.text or "$")
        else:
            texts.append(str(piece))
    if sum(map(len, texts)) > MAX_MEGABYTES * 2**20:
        raise UserError(TOO_LONG(limit=MAX_MEGABYTES))
    computed = _first_computed(pieces)
    if computed:
        return Computed(computed.source, "".join(texts))
    return "".join(texts)


def _first_computed(value: Any) -> Computed | None:
    if isinstance(value, Computed):
        return value
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return next(filter(None, map(_first_computed, value)), None)
    return None
