"""A session as a share: its figures and its transcript. The diagnosis is left out: it may quote other sessions."""

from collections.abc import Iterator

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import Struct
from msgspec.structs import replace

from playground.accounts.models import User
from playground.costs.ledger import totals
from playground.language.refusals import NotFound
from playground.runs.models import Archive
from playground.sharing.pages.branch import Pager
from playground.sharing.pages.turns import summary_of
from playground.sharing.snapshots.redactor import Redactor
from playground.sharing.snapshots.setups import SharedSetup
from playground.sharing.snapshots.support import SupportDetails, support_details
from playground.sharing.subjects import Anchor, RenderContext, Subject
from playground.storage import large_work
from playground.traffic.models import CALLS_A_PAGE, Session, sessions_of
from playground.wire.transcript import Json, Message, Part, Reasoning, Role, Text, text_of

from .call_table import table_rows
from .calls import CallRow, call_rows, chart_of, entries_of
from .passages import CALLS_A_PART, call_views
from .transcript import CallText, Passage, TranscriptReader, calls_with_requests

ROLES: dict[str, Role] = {"system": "system", "assistant": "assistant", "reasoning": "assistant"}
# These fields of a body are written for the model. Any other may say who the user is.
PROMPT_FIELDS = ("messages", "input", "system", "instructions", "tools")


class SharedSession(Struct):
    # The share holds only the first calls of a very long session. The total is that of all.
    call_count: int
    total: totals.Total
    calls: list[CallRow]
    texts: list[CallText]
    # This is the last call's.
    setup: SharedSetup | None = None
    # These are by the call's position.
    support: dict[int, SupportDetails] = {}


class SharedSessions(Subject[SharedSession]):
    kind = "session"
    label = gettext_lazy("Session")
    dialog_title = gettext_lazy("Share this session")
    content_type = SharedSession
    styles = ("charts", "traffic")

    def archive(self, user: User, key: str) -> Archive:
        session = sessions_of(user).filter(pk=key).first()
        if session is None:
            raise NotFound
        return session.archive

    def source_url(self, key: str) -> str:
        return reverse("session", args=[key])

    def capture(self, key: str, head: str, redactor: Redactor) -> tuple[str, SharedSession]:
        session = Session.objects.get(pk=key)
        large_work.take_turn_if_large(session.stored_bytes)
        positions = range(1, CALLS_A_PAGE + 1)
        texts = []
        reader = TranscriptReader()
        for call, request in calls_with_requests(session, positions):
            texts.append(reader.read(call, request))
            _learn_fields(request.body, redactor)
        redactor.scrubber.add(session.client_id)
        redactor.learn_messages([_as_message(each) for text in texts for each in text.sent + text.received])

        run_ids = {text.position: text.id for text in texts}
        calls = []
        for row in call_rows(session, positions):
            model = redactor.scrubber.remove_from_text(row.model)
            calls.append(replace(row, id="", model=model, cost=redactor.cost(row.cost)))
        for text in texts:
            text.id = ""
            text.sent = _redacted(text.sent, redactor)
            text.received = _redacted(text.received, redactor)
        content = SharedSession(session.call_count, totals.of_entries(entries_of(session)), calls, texts)
        if run_ids:
            content.setup = redactor.scrubber.remove(redactor.setup(redactor.run(run_ids[max(run_ids)])))
        details = support_details(redactor, run_ids.values())
        content.support = {position: details[id] for position, id in run_ids.items() if id in details}
        return session.name, content

    def anchors(self, content: SharedSession) -> dict[str, Anchor]:
        anchors = {}
        for index, text in enumerate(content.texts):
            anchors[f"text-{text.position}"] = Anchor(_call_label(text), index - index % CALLS_A_PART)
        return anchors

    def render(self, content: SharedSession, context: RenderContext) -> Iterator[str]:
        texts = content.texts
        pager = None
        if context.pages_url:
            starts = list(range(0, len(texts), CALLS_A_PART)) or [0]
            pager = Pager(starts, sum(start <= context.position for start in starts))
            texts = texts[starts[pager.number - 1] :][:CALLS_A_PART]
        values = {
            "content": content,
            "total": content.total,
            "table_rows": table_rows(content.calls, {}),
            "chart": chart_of(content.calls),
            "call_views": call_views(texts, is_whole=pager is None),
            "summary": content.setup and summary_of(content.setup),
            "support_list": [
                (_call_label(text), content.support[text.position])
                for text in texts
                if text.position in content.support
            ],
            "page_url": context.pages_url,
            "pager": pager,
            "pages_url": context.pages_url,
        }
        yield render_to_string("traffic/shared.html", values)


def _call_label(text: CallText) -> str:
    return _("Call %(number)s") % {"number": text.position}


def _learn_fields(body: Json, redactor: Redactor) -> None:
    """The share has none of these fields, but its text may repeat one, such as a user's id."""
    redactor.scrubber.take_from({name: value for name, value in body.items() if name not in PROMPT_FIELDS})


def _as_message(passage: Passage) -> Message:
    part: Part = Text(passage.text)
    if passage.kind == "reasoning":
        part = Reasoning(passage.text)
    return Message(ROLES.get(passage.kind, "user"), [part])


def _redacted(passages: list[Passage], redactor: Redactor) -> list[Passage]:
    kept = []
    for passage in passages:
        message = redactor.message(_as_message(passage))
        if message and message.parts:
            kept.append(Passage(passage.kind, text_of(message.parts[0]), redactor.scrubber.remove(passage.name)))
    return kept
