"""Finds a call's session, and adds the call to it. Do both in one transaction, with the run recorded between them:

placement = find_session(Origin(user, token), format, headers, body)
run = ...  # in placement.session.archive
call = add_call(placement, run)
"""

from collections.abc import Mapping
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from msgspec import Struct

from playground.accounts.models import ApiToken, User
from playground.catalog.types import STORED_ID, Format
from playground.conversations.library.purging import PAST_UNDO
from playground.conversations.library.titles import CHARACTERS_READ, quote_text
from playground.runs.models import Archive, Run, Staging
from playground.storage import bulk
from playground.storage.prepared import lock_row, prepared
from playground.traffic.deletion import retention_days
from playground.traffic.models import Call, Session, SessionKey
from playground.traffic.segments import digest_of
from playground.wire.replies.reply import Reply
from playground.wire.transcript import Json

from .clients import client_name, client_session_id, storable
from .history import History, HistoryEnd
from .unstored import hold_body

# A first request that is sent again within this time is a retry. Later, it starts a new conversation.
RETRY_WITHIN = timedelta(minutes=10)
# A longer history is taken for a conversation, and not for examples that many conversations share.
MOST_EXAMPLE_MESSAGES = 60


class Origin(Struct, frozen=True):
    """Where calls come from: a member's token, or one import of a log. Two origins never share a session."""

    user: User
    token: ApiToken | None = None
    # An import has no token, and gives an id that no other import has.
    import_id: str = ""
    # An import's sessions are hidden for as long as this exists.
    staging: Staging | None = None

    @property
    def keeps_text(self) -> bool:
        return self.token is None or self.token.keeps_text

    def key(self, *parts: str) -> str:
        token_id = self.token.pk if self.token else None
        return digest_of(f"{self.user.pk} {token_id} {self.import_id}", *parts).hex()


class Placement(Struct, frozen=True):
    """The session that a request belongs to."""

    origin: Origin
    session: Session
    body: Json
    # Later calls find the session by these.
    new_keys: list[str]


class _Lookup(Struct, frozen=True):
    key: str
    # Other conversations may have the same key, so it counts only if it is that of a session's last call.
    only_last_call: bool = False
    # It counts only if the same program sent it a short while ago.
    only_retry: bool = False
    # It counts only if no other key was found.
    is_last_resort: bool = False


def find_session(
    origin: Origin, format: Format, headers: Mapping[str, str], body: Json | None, at: datetime | None = None
) -> Placement:
    """Find or make the request's session. Call it in a transaction, before anything else there takes a lock.

    The names of the headers are in lower case. `body` is None if it was unreadable. An import gives the call's time.
    """
    at = at or timezone.now()
    body = body or {}
    if origin.token:
        # This keeps two calls of one token from making the same session, or taking one position.
        lock_row(origin.token, no_key=True)
    client_id = client_session_id(headers, body)
    if client_id:
        new_keys = [origin.key("client", client_id)]
        lookups = [_Lookup(new_keys[0])]
    else:
        history = History(format, body)
        ends = history.ends()
        new_keys = _keys_of(origin, format, ends[0])
        if len(history.items) > MOST_EXAMPLE_MESSAGES:
            # Another question after the same long history then joins this session, and does not store it again.
            new_keys += [origin.key("exact", format, end.exact.hex()) for end in ends[1:2]]
        lookups = _history_lookups(origin, format, ends)
    stored_id = body.get(STORED_ID)
    if stored_id and isinstance(stored_id, str) and not client_id:
        # Its messages are only the new ones, so they say nothing about the conversation.
        new_keys = [origin.key("continues", stored_id)]
        lookups = [_Lookup(origin.key("response", stored_id)), _Lookup(new_keys[0])]

    session = _look_up(lookups, at, client_name(headers))
    if session is None or _has_outlived_retention(session, at):
        session = _new_session(origin, format, headers, body, at, client_id)
    elif client_id:
        new_keys = []
    return Placement(origin, session, body, new_keys)


def add_call(placement: Placement, run: Run) -> Call:
    """Add the run, which is in the session's archive, as its last call. An imported run already has its reply."""
    session = placement.session
    entry = run.entry
    session.call_count += 1
    session.first_at = min(session.first_at, entry.created)
    session.last_at = max(session.last_at, entry.created)
    bulk.update([session], ["call_count", "first_at", "last_at"])
    call = Call(
        run=run,
        session=session,
        position=session.call_count,
        token=placement.origin.token,
        has_text=placement.origin.keeps_text,
        owner_id=session.owner_id,
        created=entry.created,
        model=entry.model,
        status=entry.status,
    )
    bulk.insert([call])
    _save_keys(call, placement.new_keys)
    if not call.has_text:
        hold_body(call.pk, placement.body)
    if run.reply and entry.format == "responses":
        _note_response(placement.origin, call, run.reply)
    return call


def note_endings(replies: dict[str, Reply]) -> None:
    """Give a status to each of these runs that is a call."""
    calls = []
    for run_id, format in _formats_of_calls(list(replies)):
        calls.append(Call(pk=run_id, status=replies[run_id].ending.status))
        if format == "responses":
            call = Call.objects.get(pk=run_id)
            _note_response(Origin(User(pk=call.owner_id), ApiToken(pk=call.token_id)), call, replies[run_id])
    bulk.update(calls, ["status"])


@prepared
def _formats_of_calls(run_ids: list[str]) -> QuerySet[Call, tuple[str, str]]:
    return Call.objects.filter(pk__in=run_ids).values_list("pk", "run__entry__format")


def _note_response(origin: Origin, call: Call, reply: Reply) -> None:
    """Let a request that continues this response find the call."""
    if reply.id:
        _save_keys(call, [origin.key("response", reply.id)])


def _keys_of(origin: Origin, format: Format, end: HistoryEnd) -> list[str]:
    loose = {digests for digests in (end.last_exchange, end.last_input) if digests}
    return [origin.key("exact", format, end.exact.hex()), *(origin.key(format, each.hex()) for each in loose)]


def _history_lookups(origin: Origin, format: Format, ends: list[HistoryEnd]) -> list[_Lookup]:
    """Return the lookups with the best first: a repeat, a continuation, and one whose earlier history has changed."""
    lookups = []
    for end in ends:
        is_opening = not end.has_reply
        is_repeated_opening = is_opening and end is ends[0]
        lookups.append(_Lookup(origin.key("exact", format, end.exact.hex()), is_opening, is_repeated_opening))
    for end in ends[1:2]:
        lookups.append(_Lookup(origin.key(format, end.last_exchange.hex()), only_last_call=True, is_last_resort=True))
    return lookups


def _look_up(lookups: list[_Lookup], at: datetime, client: str) -> Session | None:
    """Prefer the latest session that the call carries on, to one that it would branch from."""
    rows = _keys_with([lookup.key for lookup in lookups])
    keys = {row.pk: row for row in rows if not _is_deleted(row.session.archive)}
    carried_on: list[Session] = []
    branched: list[Session] = []
    for lookup in lookups:
        key = keys.get(lookup.key)
        if key is None or (lookup.is_last_resort and (carried_on or branched)):
            continue
        may_be_retry = key.session.client == client and at - key.session.last_at <= RETRY_WITHIN
        if lookup.only_retry and not may_be_retry:
            continue
        if key.position == key.session.call_count:
            carried_on.append(key.session)
        elif not lookup.only_last_call:
            branched.append(key.session)
    return max(carried_on or branched[:1], key=lambda session: session.last_at, default=None)


def _has_outlived_retention(session: Session, at: datetime) -> bool:
    """A session that is never idle would keep its text for ever, so its client goes on in a new one."""
    age = at - session.first_at
    if session.is_imported or not age.days:
        return False
    days = retention_days()
    return days is not None and age.days >= days


def _is_deleted(archive: Archive) -> bool:
    return archive.deleted is not None and archive.staging_id is None


@prepared
def _keys_with(digests: list[str]) -> QuerySet[SessionKey]:
    return SessionKey.objects.filter(pk__in=digests).select_related("session__archive")


def _new_session(
    origin: Origin, format: Format, headers: Mapping[str, str], body: Json, at: datetime, client_id: str
) -> Session:
    title = ""
    if origin.keeps_text:
        title = quote_text(storable(History(format, body).question[:CHARACTERS_READ]))
    archive = Archive(owner=origin.user, staging=origin.staging)
    imported_at = None
    if origin.staging:
        # It reads as deleted until it is published, so housekeeping removes it if the import never ends.
        archive.deleted = PAST_UNDO
        imported_at = timezone.now()
    bulk.insert_numbered(archive)
    session = Session(
        archive=archive,
        owner=origin.user,
        token=origin.token,
        client_id=storable(client_id[: Session.CLIENT_ID_CHARACTERS]),
        client=client_name(headers),
        title=title,
        first_at=at,
        last_at=at,
        is_imported=origin.token is None,
        import_id=origin.import_id,
        imported_at=imported_at,
    )
    bulk.insert([session])
    return session


def _save_keys(call: Call, digests: list[str]) -> None:
    rows = [(digest, call.session_id, call.position) for digest in digests]
    bulk.insert_values(SessionKey, ["digest", "session_id", "position"], rows, replacing=True)
