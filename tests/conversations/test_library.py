import io
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from PIL import Image as Pillow

from playground.accounts import links
from playground.accounts.models import Link
from playground.conversations import tree
from playground.conversations.branches import Branch, switch_to
from playground.conversations.comparisons.comparing import compare
from playground.conversations.library import deletion
from playground.conversations.library.listing import PAGE_SIZE
from playground.conversations.models import Conversation, MessageNode, SearchEntry
from playground.costs.ledger import totals
from playground.costs.models import LedgerEntry
from playground.costs.reports.period import ZONE_COOKIE
from playground.images import uploads
from playground.images.models import StoredImage
from playground.runs.models import Archive, Blob, Checkpoint, Run
from playground.site.runtime import tidy
from playground.wire.transcript import Message, Text
from tests.conversations.saved import saved
from tests.runtime import runtime
from tests.screen import Screen, soup, wait_for_runs, words

IMAGE_MODEL = "glm-5.3-flash"


def listed(client, url="/conversations"):
    return [words(element) for element in soup(client.get(url)).select("h2, li > a")]


def uploaded_image(user, colour):
    file = io.BytesIO()
    Pillow.new("RGB", (2, 2), colour).save(file, "PNG")
    return uploads.store(user, uploads.fit(file.getvalue())).url


def time_passes():
    Archive.objects.exclude(deleted=None).update(deleted=timezone.now() - deletion.UNDO_FOR)
    tidy()


@pytest.fixture
def writing(screen, upstream):
    """A screen whose reply does not end by itself."""
    released = threading.Event()
    upstream.will(lambda exchange: released.wait(30))
    yield screen().post("/bench/send", message="Hi")
    released.set()


def test_the_list_is_grouped_by_pin_and_day(owner):
    now = timezone.now()
    saved(owner.user, "new")
    saved(owner.user, "recent", updated=now - timedelta(1))
    saved(owner.user, "old", updated=datetime(2020, 3, 1, 23, tzinfo=UTC))
    kept = saved(owner.user, "kept", updated=datetime(2019, 1, 1, tzinfo=UTC))
    owner.post(f"/c/{kept.pk}/pin")
    assert listed(owner) == ["Pinned", "kept", "Today", "new", "Yesterday", "recent", "1 Mar 2020", "old"]
    owner.post(f"/c/{kept.pk}/unpin")
    assert listed(owner)[-2:] == ["1 Jan 2019", "kept"]


@pytest.mark.parametrize(
    ("zone", "day"), [("Asia/Shanghai", "2 Mar 2020"), ("../x", "1 Mar 2020"), ("x", "1 Mar 2020")]
)
def test_days_are_the_readers(owner, zone, day):
    saved(owner.user, "old", updated=datetime(2020, 3, 1, 23, tzinfo=UTC))
    owner.cookies[ZONE_COOKIE] = zone
    assert listed(owner) == [day, "old"]


def test_the_next_page_goes_on_without_repeating_a_heading(owner, django_assert_max_num_queries):
    saved(owner.user, "old", updated=datetime(2020, 3, 1, tzinfo=UTC))
    for number in range(PAGE_SIZE + 1):
        saved(owner.user, f"note {number}")
    with django_assert_max_num_queries(4):
        first = soup(owner.get("/conversations"))
    assert len(first.select("li")) == PAGE_SIZE
    assert listed(owner, first.select_one(".older")["hx-get"]) == ["note 0", "1 Mar 2020", "old"]


def test_only_the_first_older_row_takes_the_focus(owner):
    for number in range(PAGE_SIZE + 2):
        saved(owner.user, f"note {number}")
    first = soup(owner.get("/conversations"))
    older = soup(owner.get(first.select_one(".older")["hx-get"]))
    assert not first.select("[autofocus]")
    assert [link.text for link in older.select("[autofocus]")] == ["note 1"]


def test_a_title_stays_text_in_its_row(owner):
    title = '"><b>{id}</b> &amp;'
    saved(owner.user, title)
    link = soup(owner.get("/conversations")).li.a
    assert link.text == title
    assert link["title"] == title


def test_a_row_leads_to_its_conversation_and_its_dialog(owner):
    conversation = saved(owner.user, "Hi")
    row = soup(owner.get("/conversations")).li
    assert row.a["href"] == conversation.get_absolute_url()
    # static/js/shell/library.js makes the dialog's address from the link's.
    assert row.a["href"] + "/manage" == reverse("manage", args=[conversation.pk])


def test_a_title_is_tidied_and_outlasts_the_next_send(owner, screen):
    page = screen().send("Hi")
    owner.post(f"/c/{page.id}/manage", {"title": "  Retry \t policy "})
    assert page.send("More").text("h1") == "Retry policy"


@pytest.mark.parametrize("title", [" ", "x" * 121, "a\0b"])
def test_a_bad_title_gets_a_message_and_changes_nothing(owner, title):
    response = owner.post(f"/c/{saved(owner.user, 'Hi').pk}/manage", {"title": title})
    assert soup(response).select(".error")
    assert Conversation.objects.get().title == "Hi"


def test_a_duplicate_has_the_branches_and_figures_but_is_not_spend(owner, screen, upstream):
    page = (
        screen(model=IMAGE_MODEL)
        .send("Hi", image=uploaded_image(owner.user, "red"))
        .send("Second")
        .edit(2, {"part.0": "Other"})
    )
    spent = totals.of_entries(LedgerEntry.objects.all()).spend
    copy = Screen(owner, owner.post(f"/c/{page.id}/duplicate")["HX-Redirect"])
    assert copy.text("h1") == "Hi (copy)"
    for selector in (".parts", ".branches", "[data-cost] summary"):
        assert page.text(selector)
        assert copy.text(selector) == page.text(selector)
    assert spent > 0
    assert totals.of_entries(LedgerEntry.objects.all()).spend == spent
    assert {entry.held for entry in LedgerEntry.objects.filter(kind="imported")} == {0}
    assert len(upstream.received) == 2
    assert StoredImage.objects.get().archive_set.count() == 2


def test_a_duplicate_keeps_the_choice_between_replies(owner):
    original = saved(owner.user, "Question", "Chosen")
    question, chosen = tree.Tree(original).path(original.head_id)
    tree.extend(original, question.id, [Message("assistant", [Text("Newer")])])
    switch_to(Branch.shown_in(original), chosen.id)
    owner.post(f"/c/{original.pk}/duplicate")
    copy = tree.Tree(Conversation.objects.exclude(pk=original.pk).get())
    assert [copy.turns[id].message.text for id in copy.chosen_children.values()] == ["Chosen"]


def test_a_duplicate_of_a_scripted_reply_still_says_so(owner, screen):
    page = screen(provider="demo").send("Hi")
    assert "Simulated" in Screen(owner, owner.post(f"/c/{page.id}/duplicate")["HX-Redirect"]).text(".turn-head")


def test_a_duplicate_outlives_its_original(owner, screen, upstream):
    page = screen("responses", "seedrouter").send("Hi", {"store": "true"})
    copy = Screen(owner, owner.post(f"/c/{page.id}/duplicate")["HX-Redirect"])
    owner.post(f"/c/{page.id}/delete")
    time_passes()
    run = Run.objects.get()
    assert "Hi" in owner.get(f"/runs/{run.pk}/tab/request").text
    assert "response.completed" in owner.get(f"/runs/{run.pk}/tab/events").text
    copy.send("More")
    assert "previous_response_id" not in upstream.bodies[1]
    assert upstream.bodies[1]["input"][0] == upstream.bodies[0]["input"][0]


def test_a_conversation_is_not_duplicated_in_the_middle_of_a_reply(owner, writing):
    response = owner.post(f"/c/{writing.id}/duplicate")
    assert response.status_code == 409
    assert Conversation.objects.count() == 1
    assert "still being written" in soup(response).select_one("[data-reason]").get_text()


def test_deleting_hides_at_once_and_undo_brings_it_back(owner, screen):
    page = screen().send("<b>Hi</b>")
    assert owner.post(f"/c/{page.id}/delete", {"conversation": page.id})["HX-Redirect"] == "/"
    notice = Screen(owner).reload().one(".undo")
    assert "<b>Hi</b>" in words(notice)
    assert owner.get(page.url)["Location"] == "/"
    assert listed(owner) == []
    tidy()
    assert owner.post(notice.button["hx-post"], {"head": ""})["HX-Redirect"] == page.url
    assert "Hello" in page.reload().text(".reply")
    assert not page.one(".undo")


def test_each_deletion_offers_undo_until_its_time_is_up(owner, member):
    first = saved(owner.user, "First")
    second = saved(owner.user, "Second")
    for conversation in (first, second, second):
        assert owner.post(f"/c/{conversation.pk}/delete").status_code == 204
    assert [notice["data-deleted"] for notice in soup(owner.get("/usage")).select(".undo")] == [second.pk, first.pk]
    assert member.get(first.get_absolute_url()).status_code == 404
    Archive.objects.filter(pk=first.archive_id).update(deleted=timezone.now() - deletion.UNDO_FOR)
    assert [notice["data-deleted"] for notice in soup(owner.get("/conversations")).select(".undo")] == [second.pk]
    assert owner.get(first.get_absolute_url()).status_code == 404


def test_deleting_stops_the_replies_of_its_comparisons(owner, screen, upstream):
    page = screen().send("Hi")
    released = threading.Event()
    upstream.will(*[lambda exchange: released.wait(30)] * 2)
    conversation = Conversation.objects.get()
    question = [Message("user", [Text("Which?")])]
    columns = [{"reasoning_effort": "low"}, {"reasoning_effort": "max"}]
    comparison = compare(runtime, Branch.shown_in(conversation), conversation.settings, question, columns, "key")
    owner.post(f"/c/{page.id}/delete")
    wait_for_runs()
    released.set()
    assert LedgerEntry.objects.filter(status="stopped").count() == 2
    assert owner.get(comparison.get_absolute_url())["Location"] == "/"


@pytest.mark.parametrize(("rows", "pages"), [("", 1), ("x", 1), ("9" * 30, 1), ("41", 2)])
def test_a_redraw_keeps_the_older_rows_that_are_shown(owner, rows, pages):
    for number in range(2 * PAGE_SIZE + 1):
        saved(owner.user, f"note {number}")
    assert len(soup(owner.get("/conversations", {"rows": rows})).select("li")) == pages * PAGE_SIZE


def test_deleting_stops_the_reply(owner, writing):
    owner.post(f"/c/{writing.id}/delete")
    wait_for_runs()
    assert LedgerEntry.objects.get().status == "stopped"


def test_removing_a_member_stops_their_replies(owner, member, upstream):
    released = threading.Event()
    upstream.will(lambda exchange: released.wait(30))
    Screen(member, provider="zai").post("/bench/send", message="Hi")
    owner.post(f"/account/members/{member.user.pk}/remove")
    wait_for_runs()
    released.set()
    assert LedgerEntry.objects.get().status == "stopped"


def test_housekeeping_removes_the_text_and_unused_images_but_not_the_ledger(owner, screen):
    shared = uploaded_image(owner.user, "red")
    own = uploaded_image(owner.user, "blue")
    kept = saved(owner.user, "kept")
    kept.archive.images.add(StoredImage.objects.get(digest=shared.partition(":")[2]))
    page = screen(model=IMAGE_MODEL).send("Secret", image=[shared, own])
    owner.post(f"/c/{page.id}/delete")
    time_passes()
    assert [model.objects.count() for model in (Run, Blob, Checkpoint)] == [0, 0, 0]
    assert {row.conversation_id for model in (MessageNode, SearchEntry) for row in model.objects.all()} == {kept.pk}
    assert shared.endswith(StoredImage.objects.get().digest)
    assert LedgerEntry.objects.get().amount > 0
    assert "too late" in owner.post(f"/c/{page.id}/restore").text


def test_housekeeping_removes_expired_sessions_and_links(owner, member):
    links.issue(owner.user)
    Link.objects.update(expires=timezone.now())
    links.issue(member.user)
    Session.objects.filter(pk=member.session.session_key).update(expire_date=timezone.now())
    tidy()
    assert Link.objects.get().user == member.user
    assert Session.objects.get().pk == owner.session.session_key


def test_a_long_chain_is_added_in_bulk(owner, django_assert_max_num_queries):
    conversation = saved(owner.user, "First")
    messages = [Message("user", [Text(str(number))]) for number in range(2000)]
    # SQLite takes only so many values a statement.
    with django_assert_max_num_queries(40):
        tree.extend(conversation, conversation.head_id, messages)
    assert [turn.message for turn in tree.Tree(conversation).path(conversation.head_id)][1:] == messages


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it reads SQLite's files")
def test_a_purged_conversation_is_in_none_of_the_databases_files(owner, screen):
    database = Path(connection.settings_dict["NAME"])

    def is_on_disk():
        return any(b"xylophone" in file.read_bytes() for file in (database, Path(f"{database}-wal")))

    page = screen().send("A xylophone " * 1000)
    assert is_on_disk()
    owner.post(f"/c/{page.id}/delete")
    time_passes()
    assert not is_on_disk()


def test_pin_and_duplicate_take_the_title_that_was_typed(owner):
    id = saved(owner.user, "Hi").pk
    assert owner.post(f"/c/{id}/pin", {"title": " "}).status_code == 400
    owner.post(f"/c/{id}/pin", {"title": "Typed"})
    owner.post(f"/c/{id}/duplicate", {"title": "Typed"})
    owner.post(f"/c/{id}/duplicate", {"title": "Other"})
    assert listed(owner) == ["Pinned", "Typed", "Today", "Other", "Typed (copy)"]
