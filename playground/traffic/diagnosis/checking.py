"""Runs the import check on a session's requests, and keeps the findings that are about the request itself."""

from msgspec import Struct

from playground.catalog.target import resolve
from playground.language.phrases import UserError
from playground.providers.registry import load_connections
from playground.runs.archive.request_store import requests_of
from playground.traffic.models import Session
from playground.wire.importing import wording
from playground.wire.importing.findings import Finding
from playground.wire.importing.loading import load, model_of

from .calls import AnalysedCall

# The check reads a whole request while the page waits, so it takes the last one of up to this size.
MOST_TOKENS = 40_000
# The proxy sends a body as it is. These findings are only about what the playground's own screen cannot send.
ABOUT_THE_SCREEN = {
    each.code
    for each in (
        wording.FIELD_NOT_SENT,
        wording.SEVERAL_TEXTS,
        wording.UNSUPPORTED_CONTENT,
        wording.UNSUPPORTED_ITEM,
        wording.FIRST_IS_SYSTEM_PROMPT,
        wording.REASONING_NOT_SENT,
        wording.UNUSABLE_IMAGE,
    )
}


class CheckedRequest(Struct, frozen=True):
    position: int
    findings: list[Finding]


def check_requests(session: Session, calls: list[AnalysedCall]) -> list[CheckedRequest]:
    """Check one call that failed and one that did not. A finding is listed once."""
    failed = [call for call in calls if call.status == "failed"]
    others = [call for call in calls if call.status != "failed"]
    positions = [_chosen(group).position for group in (failed, others) if group]
    chosen = session.calls.filter(position__in=positions, has_text=True).select_related("run__entry")
    runs = {call.position: call.run for call in chosen}
    if not runs:
        return []
    requests = requests_of(runs.values())
    connections = load_connections()

    checked = []
    seen: set[str] = set()
    for position in filter(runs.__contains__, positions):
        run = runs[position]
        connection = connections.get(run.entry.provider)
        if connection is None:
            continue
        request = requests[run.pk]
        try:
            target = resolve(connection.provider, request.format, model_of(request.body, connection.provider))
            findings = load(request.body, target).findings
        except UserError as error:
            findings = [Finding.of_note("model", error.phrase)]
        findings = [each for each in findings if each.code not in ABOUT_THE_SCREEN and each.id not in seen]
        seen.update(each.id for each in findings)
        if findings:
            checked.append(CheckedRequest(position, findings))
    return checked


def _chosen(calls: list[AnalysedCall]) -> AnalysedCall:
    small = [call for call in calls if call.analysis.input_tokens <= MOST_TOKENS]
    if small:
        return small[-1]
    return min(calls, key=lambda call: call.analysis.input_tokens)
