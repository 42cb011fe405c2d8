"""A session's diagnosis: its largest savings, its other findings, and where its input goes."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django.db.models import Max

from playground.language.phrases import Phrase
from playground.traffic.models import Session
from playground.wire.json_text import schemas

from . import wording
from .analysis.backlog import BATCH_CALLS, analyse_batch, waiting_calls
from .analysis.outlines import CACHE_BLOCK_TOKENS
from .breakdown import Breakdown, break_down
from .caching import cache_finding
from .calls import AnalysedCall, analysed_calls
from .checking import CheckedRequest, check_requests
from .findings import CallFinding, Finding
from .waste import waste_findings

DEFAULT_MONTHLY_CALLS = 100_000
MOST_SAVINGS = 3
# A longer session is diagnosed from this many of its last calls.
MOST_CALLS = 2000
# A page analyses up to this many batches itself, and leaves a longer backlog to the periodic task.
MOST_BATCHES = 3


@dataclass(frozen=True)
class Diagnosis:
    session: Session
    monthly_calls: int
    # It covers these calls, from this position on.
    calls: list[AnalysedCall]
    first_position: int
    # This many more have ended and are not analysed yet.
    waiting_calls: int
    savings: list[Finding]
    others: list[Finding]
    notes: list[Phrase]
    breakdown: Breakdown
    # These are the calls whose prefix broke or whose cache missed, by position. Only a break has a `break_kind`.
    cache_findings: dict[int, CallFinding]

    @property
    def call_count(self) -> int:
        return len(self.calls)

    @cached_property
    def checked(self) -> list[CheckedRequest]:
        """Check the requests as late as possible, because the process that checks schemas may still be starting."""
        return check_requests(self.session, self.calls)

    @cached_property
    def linked_sessions(self) -> set[str]:
        """Return the ids of the sessions that the findings name, and that have not been deleted."""
        examples = [finding.example for finding in self.savings + self.others]
        ids = [example.earlier.session_id for example in examples if example.earlier]
        return set(Session.objects.filter(pk__in=ids, archive__deleted=None).values_list("pk", flat=True))

    @property
    def has_prices(self) -> bool:
        return any(finding.amount for finding in self.savings + self.others)


def diagnose(session: Session, monthly_calls: int = DEFAULT_MONTHLY_CALLS) -> Diagnosis:
    """The caller has checked that the member may see the session."""
    waiting = _catch_up(session)
    first = max(1, session.call_count - MOST_CALLS + 1)
    calls = analysed_calls(session, first, session.call_count)
    has_tools = any(call.analysis.tool_tokens for call in calls)
    if has_tools and session.calls.filter(has_text=True).exists():
        schemas.expect_checks()
    breakdown = break_down(session, calls)
    about_cache = _by_position(calls)

    by_problem: dict[tuple[str, str], list[CallFinding]] = defaultdict(list)
    for found in (*about_cache.values(), *waste_findings(calls, breakdown)):
        by_problem[found.break_kind or found.problem.code, found.advice.code].append(found)
    findings = [Finding(group, len(calls), monthly_calls) for group in by_problem.values()]
    findings.sort(key=lambda finding: (finding.amount_a_month or Decimal(), finding.tokens), reverse=True)
    savings = [finding for finding in findings if finding.is_saving][:MOST_SAVINGS]
    return Diagnosis(
        session=session,
        monthly_calls=monthly_calls,
        calls=calls,
        first_position=first,
        waiting_calls=waiting,
        savings=savings,
        others=[finding for finding in findings if finding not in savings],
        notes=_notes(calls),
        breakdown=breakdown,
        cache_findings=about_cache,
    )


def cache_findings(session: Session, first: int, last: int) -> dict[int, CallFinding]:
    """Return the breaks and misses of the calls between these positions, inclusive, without a whole diagnosis."""
    _catch_up(session)
    return _by_position(analysed_calls(session, first, last))


def _catch_up(session: Session) -> int:
    """Analyse the calls that the periodic task has not reached yet. Return how many of the session's still wait."""
    # It is compared with the other sessions of its token or import, so their earlier calls come first.
    related = Session.objects.filter(owner=session.owner_id, token=session.token_id, import_id=session.import_id)
    own = waiting_calls(related).filter(session=session)
    last = own.aggregate(last=Max("created"))["last"]
    if last is None:
        return 0
    earlier = waiting_calls(related).filter(created__lte=last)
    for _ in range(MOST_BATCHES):
        if analyse_batch(earlier) < BATCH_CALLS:
            break
    return own.count()


def _by_position(calls: list[AnalysedCall]) -> dict[int, CallFinding]:
    return {found.position: found for found in map(cache_finding, calls) if found}


def _notes(calls: list[AnalysedCall]) -> list[Phrase]:
    billed = [call for call in calls if not call.was_free]
    if not billed:
        return []
    if all(call.input_tokens < CACHE_BLOCK_TOKENS for call in billed):
        return [wording.TOO_SHORT(limit=CACHE_BLOCK_TOKENS)]
    if all(call.cached is None for call in billed):
        return [wording.CACHE_UNREPORTED()]
    return []
