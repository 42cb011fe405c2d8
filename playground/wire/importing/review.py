"""Says how each finding of an import stands now. The settings and the history decide that, not what was once done."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from playground.catalog.target import Target
from playground.language.phrases import VERBATIM
from playground.wire.requests.settings import Settings
from playground.wire.requests.tools import first_schema_flaw
from playground.wire.transcript import Message
from playground.wire.wording import IN_TOOL_SCHEMA

from . import history, values, wording
from .findings import Finding, ImportedRequest, Place, Report

# open      The problem is there, and its fix can be chosen.
# noted     The problem is there, and has no fix.
# applied   The request has the fix.
# undone    The fix was made, and the request no longer has it.
# resolved  The problem has gone in another way.
# past      0.1.0 made the fix, and stored too little to tell whether the request still has it.
State = Literal["open", "noted", "applied", "undone", "resolved", "past"]

# `check_request` finds these, besides its optional fixes.
RECHECKED_CODES = {
    IN_TOOL_SCHEMA.code,
    wording.CALL_WAITING.code,
    wording.ENDS_WITHOUT_QUESTION.code,
    wording.NO_USER_MESSAGE.code,
    wording.REASONING_NOT_SENT.code,
}


class ReviewedFinding(Struct, frozen=True):
    finding: Finding
    state: State


def check_request(messages: list[Message], settings: Settings, target: Target, report: Report) -> None:
    """List what would fail or mislead in a request that can be sent, and make the accepted fixes in place."""
    values.offer_advice(settings.values, target, report)
    schema_flaw = first_schema_flaw(settings.functions)
    if schema_flaw:
        report.note("tools", schema_flaw)
    history.check_reasoning_is_complete(messages, settings, report)
    history.check_reasoning_is_sent(messages, settings, report)
    history.check_calls_and_results(messages, settings, report)
    history.check_question(messages, settings, target, report)


def recheck(settings: Settings, messages: list[Message], target: Target, accepted: str = "") -> ImportedRequest:
    """Return copies of the settings and messages with their findings. `accepted` is the id of a fix to make."""
    report = Report([accepted])
    settings = replace(settings, values=dict(settings.values))
    messages = [Message(message.role, list(message.parts)) for message in messages]
    report.number_messages(messages)
    check_request(messages, settings, target, report)
    return ImportedRequest(settings, messages, report.findings)


def review(
    findings: list[Finding], settings: Settings, messages: list[Message], target: Target
) -> list[ReviewedFinding]:
    """Return each finding with its state. A problem that is still there is given as it is found now."""
    current = {}
    if any(map(_is_rechecked, findings)):
        current = {_subject(each, target): each for each in recheck(settings, messages, target).findings}

    reviewed = []
    has_old_offers = False
    for finding in findings:
        if finding.code == VERBATIM.code and finding.is_open:
            has_old_offers = True
        elif _is_rechecked(finding):
            reviewed.append(_rechecked(finding, current.get(_subject(finding, target)), settings))
        else:
            reviewed.append(ReviewedFinding(finding, _state_of(finding, settings)))
    # An offer of 0.1.0 is only a sentence, so today's offers stand in for it.
    if has_old_offers:
        reviewed += [ReviewedFinding(finding, "open") for finding in current.values() if finding.is_open]
    return reviewed


def review_new(finding: Finding, settings: Settings) -> ReviewedFinding:
    """Return a finding that was just made with its state. A later fix of the same import may have undone it."""
    if finding.is_open:
        return ReviewedFinding(finding, "open")
    return ReviewedFinding(finding, _state_of(finding, settings))


def _is_rechecked(finding: Finding) -> bool:
    if finding.code == VERBATIM.code:
        return finding.is_open
    # The schema is no longer in the request, so only the finding knows it.
    if finding.code == wording.SCHEMA_NOT_SENT.code:
        return False
    return finding.is_optional or finding.code in RECHECKED_CODES


def _subject(finding: Finding, target: Target) -> tuple[str, Place | None]:
    """A message's place in the pasted body is not its place in the conversation, so only a parameter's is compared."""
    if finding.where in target.parameters:
        return finding.code, finding.where
    return finding.code, None


def _rechecked(original: Finding, current: Finding | None, settings: Settings) -> ReviewedFinding:
    if current:
        return review_new(current, settings)
    if original.required:
        return ReviewedFinding(original, "undone")
    if original.effect and original.effect.holds(settings):
        return ReviewedFinding(original, "applied")
    return ReviewedFinding(original, "resolved")


def _state_of(finding: Finding, settings: Settings) -> State:
    if finding.fix is None:
        return "noted"
    if finding.code == VERBATIM.code:
        return "past"
    # A fix without an effect removed or rewrote something that no request from here can hold.
    if finding.effect is None or finding.effect.holds(settings):
        return "applied"
    if finding.is_optional:
        return "open"
    return "undone"
