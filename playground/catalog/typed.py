"""Values as people type them, and back. What is ambiguous is refused, never guessed."""

import json
import re
import unicodedata
from contextlib import suppress
from decimal import Decimal

import msgspec

from .types import Parameter, Value

GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’_])\d{3}(\1\d{3})*")
PLAIN = re.compile(r"[+-]?(\d{1,20}[.,]?\d{0,20}|[.,]\d{1,20})([eE][+-]?\d{1,2})?")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "[": "["}


def read_decimal(text: str) -> Decimal:
    """A number whose comma or point is the decimal mark."""
    text = _normal(text)
    if not PLAIN.fullmatch(text):
        raise ValueError(f"“{text[:40]}” is not a number.")
    return Decimal(text.replace(",", "."))


def read_integer(text: str) -> int:
    """A whole number, with or without marks between its thousands."""
    text = _normal(text)
    if re.fullmatch(r"\d{1,3}\.000", text):
        raise ValueError(f"“{text}” could mean {text[:-4]} or {text[:-4]}000. Type it without the point.")
    if len(text) < 30 and (grouped := GROUPED.fullmatch(text)):
        return int(text.replace(grouped[1], ""))
    number = read_decimal(text)
    if number != number.to_integral_value():
        raise ValueError(f"“{text}” is not a whole number.")
    return int(number)


def read_value(parameter: Parameter, text: str) -> Value | None:
    """The value of a control. An empty control is unset."""
    if parameter.kind == "strings":
        return _read_strings(text) or None
    if not (text := text.strip()):
        return None
    if parameter.kind == "integer":
        return read_integer(text)
    if parameter.kind == "number":
        number = read_decimal(text)
        return int(number) if number == number.to_integral_value() else float(number)
    if parameter.kind in ("boolean", "switch"):
        return {"true": True, "false": False}.get(text.lower(), text)
    return text


def write_value(value: Value | None) -> str:
    """The text that `read_value` reads back as this value."""
    if isinstance(value, list):
        text = "\n".join(_escape(item) for item in value)
        return text if _json_strings(text) is None else text.replace("[", "\\[", 1)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _normal(text: str) -> str:
    # Normalising would turn 10³ into 103.
    raised = any(char.isdigit() and not char.isdecimal() for char in text[:100])
    return (text if raised else unicodedata.normalize("NFKC", text)).strip().replace("−", "-")


def _read_strings(text: str) -> list[str]:
    if (pasted := _json_strings(text)) is not None:
        return pasted
    lines = re.split(r"\r\n|\r|\n", text)
    return [re.sub(r"\\([nrt\\\[])", lambda escape: ESCAPES[escape[1]], line) for line in lines if line]


def _json_strings(text: str) -> list[str] | None:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text, type=list[str])
    return None


def _escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")
