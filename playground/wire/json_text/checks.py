"""Checks what a model wrote: is it JSON, and does it match a schema? A check cannot hang, and fetches nothing."""

import json
from contextlib import suppress

import msgspec
from msgspec import Struct

from playground.language.phrases import Phrase, Wording
from playground.wire.replies.limits import MAX_CHARACTERS
from playground.wire.transcript import Json

from .schemas import Gap, Mismatch, TooCostly, UnusableSchema, find_mismatch, find_schema_flaw
from .size import has_too_many_values
from .wrappers import unwrapped

VALID = Wording("json_valid", "Valid JSON.")
TOO_LARGE = Wording("json_too_large_to_check", "This is too large to be checked as JSON.")
INVALID = Wording("json_invalid", "Not valid JSON.")
INVALID_AT = Wording("json_invalid_at", "Not valid JSON at line %(line)s, column %(column)s.")
FENCED = Wording("json_in_code_fence", "Not valid JSON: it is inside a Markdown code fence.")
CUT_OFF = Wording("json_cut_off", "Not valid JSON: it is cut off.")

NO_SUCH_TOOL = Wording("call_has_no_tool", "The request had no tool of this name.")
MATCHES = Wording("schema_matches", "Matches the schema.")
MISMATCH = Wording("schema_mismatch", "Does not match the schema at %(path)s: %(reason)s")
TOO_SLOW = Wording("schema_too_slow", "Valid JSON. It was not checked against the schema, because that takes too long.")
UNUSABLE = Wording("schema_unusable", "Valid JSON. The schema could not be used: %(reason)s")
INVALID_SCHEMA = Wording("schema_invalid", "Not a valid JSON Schema at %(path)s: %(reason)s")
UNCHECKABLE_SCHEMA = Wording("schema_uncheckable", "This schema is too large or too deep to be checked.")
BROKEN_SCHEMA = Wording("schema_broken", "This schema cannot be used: %(reason)s")
CHECKS_NOTHING = Wording(
    "schema_checks_nothing",
    "The schema checks nothing, so any JSON would match it. Describe the value with type, properties and required.",
)
UNKNOWN_RULES = Wording(
    "schema_has_unknown_rules", "These parts of the schema are unknown, and are not checked: %(names)s."
)
NOT_CHECKED = Wording("schema_not_applied", "Valid JSON. %(problem)s")
PARTLY_CHECKED = Wording("schema_partly_applied", "No mismatch was found. %(problem)s")


class CheckResult(Struct, frozen=True):
    # This is None if the check itself could not be made.
    passed: bool | None
    message: Phrase


def check_json(text: str, schema: Json | None = None) -> CheckResult:
    """Check that the text is JSON and, if a schema is given, that it matches the schema."""
    if len(text) > MAX_CHARACTERS:
        return CheckResult(None, TOO_LARGE())
    data = text.encode()
    if has_too_many_values(data):
        return CheckResult(None, TOO_LARGE())
    try:
        msgspec.json.decode(data)
    except (msgspec.DecodeError, RecursionError):
        return CheckResult(False, _syntax_problem(text))
    if schema is None:
        return CheckResult(True, VALID())
    return _check_against(unwrapped(schema), data)


def schema_problem(schema: Json) -> Phrase | None:
    """Return why this is not a valid JSON Schema, or None if it is one."""
    try:
        flaw = find_schema_flaw(unwrapped(schema))
    except TooCostly:
        return UNCHECKABLE_SCHEMA()
    except UnusableSchema:
        # It is valid by its draft, and `schema_gap` says why it cannot be used.
        return None
    if isinstance(flaw, Mismatch):
        return INVALID_SCHEMA(path=flaw.path, reason=flaw.reason)
    return None


def schema_gap(schema: Json) -> Phrase | None:
    """Return what a valid schema leaves unchecked, or None if every part of it counts."""
    try:
        flaw = find_schema_flaw(unwrapped(schema))
    except TooCostly:
        return None
    except UnusableSchema as error:
        return BROKEN_SCHEMA(reason=str(error))
    if isinstance(flaw, Gap):
        return _gap_phrase(flaw)
    return None


def _gap_phrase(gap: Gap) -> Phrase:
    if gap.checks_something:
        return UNKNOWN_RULES(names=gap.unchecked)
    return CHECKS_NOTHING()


def _check_against(schema: Json, data: bytes) -> CheckResult:
    flaw = None
    try:
        # A schema that is too large to be checked itself may still be used.
        with suppress(TooCostly):
            flaw = find_schema_flaw(schema)
        if isinstance(flaw, Mismatch):
            return CheckResult(None, NOT_CHECKED(problem=INVALID_SCHEMA(path=flaw.path, reason=flaw.reason)))
        mismatch = find_mismatch(schema, data)
    except TooCostly:
        return CheckResult(None, TOO_SLOW())
    except UnusableSchema as error:
        return CheckResult(None, UNUSABLE(reason=str(error)))
    if mismatch:
        return CheckResult(False, MISMATCH(path=mismatch.path, reason=mismatch.reason))
    if flaw:
        verdict = PARTLY_CHECKED if flaw.checks_something else NOT_CHECKED
        return CheckResult(None, verdict(problem=_gap_phrase(flaw)))
    return CheckResult(True, MATCHES())


def _syntax_problem(text: str) -> Phrase:
    if text.lstrip().startswith("```"):
        return FENCED()
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        is_at_end = error.pos >= len(text.rstrip())
        if is_at_end or error.msg.startswith("Unterminated"):
            return CUT_OFF()
        return INVALID_AT(line=str(error.lineno), column=str(error.colno))
    except (RecursionError, ValueError):
        pass
    return INVALID()
