"""Reads pasted text into a request without its keys. The text is parsed, never run, and its address is never called."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec

from playground.isolation import Aborted, IsolatedFunction, Limits, call_isolated
from playground.language.phrases import UserError, Wording
from playground.wire.importing import wording
from playground.wire.importing.findings import Finding
from playground.wire.importing.syntaxes import bodies, curl, powershell, python
from playground.wire.importing.syntaxes.capture import MAX_MEGABYTES, TOO_LONG, Capture
from playground.wire.importing.syntaxes.literals import end_of_brackets

from . import envelope
from .keys import address_without_keys, keys_of, without_keys
from .pasted import HISTORY_KEYS, Pasted

# A longer paste gets a child process of its own, with more time, whose memory goes back when it ends.
MAX_SHORT_PASTE = 200_000
SHORT_PASTE_LIMITS = Limits(cpu_seconds=2)
BARE_BODY = re.compile(r'\s*+(?:(?:```|~~~)[^\n]*+\s*+)?(?:"?\{|\[\s*+[{\]])')
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+m")
FENCE = re.compile(r"^[^\S\n]*+```[\w-]*+[^\S\n]*+$", re.MULTILINE)

TOO_COSTLY = Wording(
    "paste_too_costly", "This takes too much time or memory to read. Shorten it, or paste only the request’s JSON body."
)
NOT_A_REQUEST = Wording(
    "paste_not_a_request", "This JSON is not a request: a request is an object with “messages” or “input”."
)

_read_short: IsolatedFunction[Pasted | UserError] = IsolatedFunction(f"{__name__}:read_or_refuse", SHORT_PASTE_LIMITS)


def expect_paste() -> None:
    """Start the child process that reads pastes, so that the first paste does not wait for it."""
    _read_short.start_early()


def parse(text: str) -> Pasted:
    """Return the request, with each of its keys replaced by `KEY_REMOVED`. Raise `UserError`.

    A child process does the work, because Python's parser is native and a few variables can unfold into gigabytes.
    """
    if len(text) > MAX_MEGABYTES * 2**20:
        raise UserError(TOO_LONG(limit=MAX_MEGABYTES))
    try:
        if len(text) <= MAX_SHORT_PASTE:
            result = _read_short(text)
        else:
            result = call_isolated(read_or_refuse, text)
    except Aborted:
        raise UserError(TOO_COSTLY()) from None
    if isinstance(result, UserError):
        raise result
    return result


def read_or_refuse(text: str) -> Pasted | UserError:
    """A refusal is returned, because raising it would end the child."""
    try:
        return _read(text)
    except UserError as refusal:
        return refusal
    except (RecursionError, MemoryError):
        return UserError(TOO_COSTLY())


def _read(text: str) -> Pasted:
    # JSON has no raw control character inside a string, so this changes no value.
    text = COLOUR_CODE.sub("", text.removeprefix("\ufeff")).replace("\r\n", "\n").replace("\r", "\n")
    capture = _capture(text)
    body = capture.body
    if not isinstance(body, dict) or not body.keys() & HISTORY_KEYS:
        raise UserError(NOT_A_REQUEST())
    findings = envelope.check_method_and_headers(capture) + capture.findings
    if isinstance(body.get("extra_body"), dict):
        body.update(body.pop("extra_body"))
        findings.append(Finding.of_change("extra_body", wording.SDK_ARGUMENT(), wording.MOVE_FIELDS_UP()))

    keys = keys_of(capture)
    url = address_without_keys(capture.url, keys)
    if keys:
        findings = msgspec.convert(without_keys(msgspec.to_builtins(findings), keys), list[Finding])
    return Pasted(url, without_keys(body, keys), findings, envelope.key_states(capture), capture.is_base_url)


def _capture(text: str) -> Capture:
    """The syntax that starts first is the text's own, because a prompt may quote any other."""
    if BARE_BODY.match(text):
        return bodies.read_bare_body(text)
    readers = _readers(text, 0)
    first_object = bodies.OBJECT_IN_TEXT.search(text, 0, min(readers, default=0))
    if first_object and first_object[0].startswith("{"):
        # Code inside that object is only quoted, as by the prompt in a line of a log.
        with suppress(UserError):
            readers = _readers(text, end_of_brackets(text, first_object.start()))
    if not readers:
        return bodies.read_object_in(text)
    return readers[min(readers)]()


def _readers(text: str, position: int) -> dict[int, Callable[[], Capture]]:
    """Return a reader for each syntax that the text has from this position on, by where that syntax starts."""
    readers: dict[int, Callable[[], Capture]] = {}
    command = curl.START.search(text, position)
    if command:
        readers[command.start("name")] = partial(curl.read_curl, text, command.start("name"))
    log_line = bodies.SDK_LOG_LINE.search(text, position)
    if log_line:
        readers[log_line.start()] = partial(bodies.read_sdk_log, text)
    for pattern, read in ((python.START, python.read_python), (powershell.START, powershell.read_powershell)):
        start = pattern.search(text, position)
        if start:
            readers[start.start()] = partial(read, _code_around(text, start.start()))
    return readers


def _code_around(text: str, position: int) -> str:
    """Return the fenced block that holds the position, or else the whole text."""
    fences = list(FENCE.finditer(text, 0, position))
    if len(fences) % 2 == 0:
        return text
    closing = FENCE.search(text, position)
    return text[fences[-1].end() : closing.start() if closing else None]
