"""The list of a member's sessions. It is read from indexes a page at a time, and nothing counts all the calls."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet, Sum
from msgspec import Struct

from playground.accounts.models import ApiToken, User
from playground.conversations.library.purging import PAST_UNDO
from playground.runs.models import Archive
from playground.traffic.models import Call, Figures, Session, sessions_of

from .figures import figures_of

SESSIONS_A_PAGE = 50
CALLS_A_QUERY = 500
MAX_MODELS = 100


@dataclass(frozen=True)
class Filters:
    """A session is shown if one of its calls fits all of these."""

    token: ApiToken | None = None
    only_imported: bool = False
    model: str = ""
    status: str = ""
    since: datetime | None = None
    until: datetime | None = None

    def __bool__(self) -> bool:
        return any(vars(self).values())

    @property
    def condition(self) -> Q:
        """Return what a call must fit besides its token, which all the calls of a session share."""
        values = {"model": self.model, "status": self.status, "created__gte": self.since, "created__lt": self.until}
        return Q(**{name: value for name, value in values.items() if value})

    def calls(self, user: User) -> QuerySet[Call]:
        """The token must be the user's. With one, the owner is left out, so that the token's index is used."""
        if self.token:
            return Call.objects.filter(self.condition, token=self.token)
        if self.only_imported:
            return Call.objects.filter(self.condition, owner=user, token=None)
        return Call.objects.filter(self.condition, owner=user)

    def sessions(self, user: User) -> QuerySet[Session]:
        if not self:
            return sessions_of(user)
        return sessions_of(user).filter(pk__in=self.calls(user).values("session"))


class Cursor(NamedTuple):
    """A place in the list: the time of a session's latest call that fits the filters, and the session's id."""

    time: datetime
    session_id: str


class SessionRow(NamedTuple):
    session: Session
    figures: Figures


class SessionPage(Struct, frozen=True):
    rows: list[SessionRow]
    # The next page starts after this.
    end: Cursor | None


class Space(NamedTuple):
    sessions: int
    calls: int
    stored_bytes: int


def page_of_sessions(user: User, filters: Filters, after: Cursor | None = None) -> SessionPage:
    """Return the sessions with the latest call first."""
    if filters:
        cursors = _matching_sessions(user, filters, after)
    else:
        latest = sessions_of(user).filter(_after(after, "last_at", "pk")).order_by("-last_at", "-pk")
        cursors = list(map(Cursor._make, latest.values_list("last_at", "pk")[: SESSIONS_A_PAGE + 1]))
    end = None
    if len(cursors) > SESSIONS_A_PAGE:
        end = cursors[SESSIONS_A_PAGE - 1]
    return SessionPage(_rows([cursor.session_id for cursor in cursors[:SESSIONS_A_PAGE]]), end)


def space_used(user: User) -> Space:
    """The few hidden sessions are subtracted, because leaving them out would look up every session's archive."""
    sessions = Session.objects.filter(owner=user)
    hidden = Session.objects.filter(archive__in=Archive.objects.filter(deleted__gte=PAST_UNDO))
    everything = space_of(sessions)
    unseen = space_of(hidden.filter(archive__owner=user))
    return Space._make(whole - part for whole, part in zip(everything, unseen, strict=True))


def space_of(sessions: QuerySet[Session]) -> Space:
    sums = sessions.aggregate(
        sessions=Count("*"), calls=Sum("call_count", default=0), stored_bytes=Sum("stored_bytes", default=0)
    )
    return Space(**sums)


def models_used(user: User) -> list[str]:
    """Step from one name to the next in the index, because DISTINCT would read every call."""
    names = Call.objects.filter(owner=user).order_by("model").values_list("model", flat=True)
    models: list[str] = []
    name = names.filter(model__gt="").first()
    while name and len(models) < MAX_MODELS:
        models.append(name)
        name = names.filter(model__gt=name).first()
    return models


def _after(cursor: Cursor | None, time: str, id: str) -> Q:
    if cursor is None:
        return Q()
    is_earlier = Q(**{f"{time}__lt": cursor.time}) | Q(**{f"{id}__lt": cursor.session_id})
    return Q(**{f"{time}__lte": cursor.time}) & is_earlier


def _matching_sessions(user: User, filters: Filters, after: Cursor | None) -> list[Cursor]:
    """Walk back through the calls, until they have named one more session than a page holds."""
    newest_first = filters.calls(user).order_by("-created", "-session_id").values_list("created", "session")
    found: list[Cursor] = []
    met: set[str] = set()
    place = after
    while len(found) <= SESSIONS_A_PAGE:
        unmet = newest_first.filter(_after(place, "created", "session_id")).exclude(session__in=met)
        batch = list(map(Cursor._make, unmet[:CALLS_A_QUERY]))
        latest = {cursor.session_id: cursor for cursor in reversed(batch)}
        sessions = Session.objects.filter(pk__in=latest).values_list("pk", "last_at", "archive__deleted")
        for session_id, last_at, deleted in sessions:
            was_listed = after and last_at >= after.time and _has_call_before(after, session_id, filters)
            if not (deleted or was_listed):
                found.append(latest[session_id])
        if len(batch) < CALLS_A_QUERY:
            break
        # The next query skips the other calls of these sessions, which may have thousands each.
        met = {cursor.session_id for cursor in found} | latest.keys()
        place = batch[-1]
    return sorted(found, reverse=True)


def _has_call_before(cursor: Cursor, session_id: str, filters: Filters) -> bool:
    """Return whether the session has a call that fits the filters, and comes no later in the list than the cursor."""
    calls = Call.objects.filter(filters.condition, session=session_id)
    return calls.exclude(_after(cursor, "created", "session_id")).exists()


def _rows(session_ids: list[str]) -> list[SessionRow]:
    sessions = Session.objects.select_related("token").in_bulk(session_ids)
    figures = figures_of(list(sessions.values()))
    return [SessionRow(sessions[id], figures[id]) for id in session_ids if id in sessions]
