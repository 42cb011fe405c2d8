"""What a diagnosis prices, and how it is shown."""

import json
from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.models import Sum
from django.db.models.functions import Length
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from playground.costs.models import LedgerEntry
from playground.runs.models import Blob
from playground.traffic.diagnosis.analysis import backlog
from playground.traffic.diagnosis.analysis.excerpts import BLOCK_ITEMS, equal_length, first_difference
from playground.traffic.diagnosis.report import DEFAULT_MONTHLY_CALLS, diagnose
from playground.traffic.models import Call, RecentPrompt, Session
from playground.traffic.sessions.unstored import unstored_bodies
from playground.traffic.views.forms import VolumeForm
from playground.wire.replies.endings import Ending
from playground.wire.replies.events import Usage
from playground.wire.transcript import Reasoning, ToolCall
from tests.screen import soup
from tests.traffic.proxying import Program
from tests.traffic.recording import RULES, Application, chat, tool, tool_loop


@pytest.fixture
def app(db):
    return Application()


def timestamped(app, times=("09:01", "09:02"), usage=None, **options):
    """Return the session of the last of some one-call conversations."""
    for time in times:
        body = chat(f"Question at {time}", system=f"It is {time}\n{RULES}")
        call = app.call(body, usage=usage or Usage(2250, 9, 0), **options)
    return call.session


def page_of(diagnosis):
    return render_to_string("traffic/diagnosis/summary.html", {"diagnosis": diagnosis})


def text_of(diagnosis):
    return " ".join(strip_tags(page_of(diagnosis)).split())


def by_code(session):
    diagnosis = diagnose(session)
    return {finding.code: finding for finding in diagnosis.savings + diagnosis.others}


def test_a_break_is_priced_by_the_call_and_by_the_month(app):
    diagnosis = diagnose(timestamped(app), monthly_calls=200_000)
    [saving] = diagnosis.savings
    assert saving.amount == saving.tokens * Decimal("1.14") / 10**6
    assert saving.amount_a_month == saving.amount * 200_000
    assert "System prompt, line 1: 09:01 changed to 09:02." in text_of(diagnosis)
    assert f"At 200,000 calls per month, it is about ${saving.amount_a_month:.0f}" in text_of(diagnosis)
    assert "reported 0 of 2,250 input tokens as cached" in text_of(diagnosis)


@pytest.mark.parametrize(("usage", "most_tokens"), [(Usage(300, 9, 0), 300), (Usage(2250, 9, 2000), 250)])
def test_a_saving_never_exceeds_what_was_billed(app, usage, most_tokens):
    [saving] = diagnose(timestamped(app, usage=usage)).savings
    assert 0 < saving.tokens <= most_tokens


@pytest.mark.parametrize(("cached", "least", "most"), [(1920, 300, 330), (0, 100, 170)])
def test_a_break_is_blamed_from_the_end_of_a_hit_but_not_for_a_miss_before_it(app, cached, least, most):
    app.call(chat("A", system=RULES))
    changed = chat("A", "Ok", "B", system=RULES.replace("Rule 140", "Changed"))
    [saving] = diagnose(app.call(changed, usage=Usage(2260, 9, cached)).session).savings
    assert least < saving.tokens < most


def test_a_saving_never_exceeds_the_providers_own_charge(app):
    [saving] = diagnose(timestamped(app, usage=Usage(2250, 9, 0, charge=Decimal("0.001")))).savings
    assert saving.amount <= Decimal("0.001")


def test_an_unknown_price_stays_unknown(app):
    diagnosis = diagnose(timestamped(app, rates=None))
    assert diagnosis.savings[0].amount is None
    assert "$" not in text_of(diagnosis).replace("$0 ", "")


def test_a_break_after_the_cache_has_expired_is_no_saving(app):
    timestamped(app, ["09:01"])
    app.wait(hours=5)
    diagnosis = diagnose(timestamped(app, ["14:01"]))
    assert diagnosis.savings == []
    assert diagnosis.cache_findings[1].remark.code == "break_after_expiry"
    assert "No savings found" in text_of(diagnosis)


def test_a_clients_text_stays_text(app):
    page = page_of(diagnose(timestamped(app, ["a", "<img src=x>%(line)s"])))
    assert "<code>&lt;img src=x&gt;%(line)s</code>" in page


def test_the_input_is_divided_so_that_it_adds_up_to_what_was_reported(app):
    tools = [tool("search"), tool("refund", "Long. " * 300), tool("finish")]
    for steps in range(3):
        parts = [ToolCall("1", "finish", "{}")] if steps == 2 else []
        usage = Usage(3000 + 100 * steps, 0, 1408 * steps)
        call = app.call(tool_loop(steps, system=RULES, tools=tools), usage=usage, parts=parts)
    breakdown = diagnose(call.session).breakdown
    assert round(breakdown.tokens) == 9300
    assert (
        round(sum(part.sent.amount for part in breakdown.parts), 9)
        == LedgerEntry.objects.aggregate(all=Sum("amount"))["all"]
    )
    assert breakdown.largest.code == "system"
    assert [each.name for each in breakdown.unused_tools] == ["refund"]
    assert abs(by_code(call.session)["unused_tools"].amount - breakdown.tools[0].sent.amount) < Decimal("0.00001")


@pytest.mark.parametrize(
    ("fields", "code"), [({}, "effort_left_at_max"), ({"reasoning_effort": "max"}, "effort_at_max")]
)
def test_max_effort_is_priced_by_its_reasoning(app, fields, code):
    finding = by_code(app.call(chat("A", **fields), effort="max", usage=Usage(20, 1000, 0, 900)).session)[code]
    assert finding.amount == Decimal("0.00396")
    assert finding.is_reported


def test_an_answer_that_reasoning_cut_off_wastes_its_call(app):
    call = app.call(chat("A"), usage=Usage(20, 500, 0, 500), ending=Ending("incomplete", "length_reasoning"))
    assert by_code(call.session)["cut_off_before_answer"].amount == call.run.entry.amount
    call = app.call(chat("B"), usage=Usage(20, 500, 0, 480), ending=Ending("incomplete", "length"))
    assert "cut_off_by_reasoning" in by_code(call.session)


def test_retries_cost_what_the_failed_attempts_did(app):
    app.call(chat("A"), ending=Ending("failed", "rate_limit", http_status=429))
    cut = app.call(chat("A"), usage=Usage(20, 500), ending=Ending("stopped", "stopped"))
    app.call(chat("A"), usage=Usage(20, 600))
    repeat = app.call(chat("A"), usage=Usage(20, 700))
    findings = by_code(repeat.session)
    assert len(findings["retries"].calls) == 2
    assert findings["retries"].amount == cut.run.entry.amount
    assert findings["repeats"].amount == repeat.run.entry.amount


@pytest.mark.parametrize(("given", "sent", "is_found"), [("Hm", "", True), ("Hm", "Hm", False), ("", "", False)])
def test_reasoning_is_missed_in_a_tool_loop_only_if_the_model_gave_some(app, given, sent, is_found):
    for steps in range(2):
        call = app.call(tool_loop(steps, reasoning=sent), parts=[Reasoning(given)])
    assert ("loop_reasoning_dropped" in by_code(call.session)) == is_found


def test_the_import_checks_findings_are_listed(app):
    session = app.call(chat("A", thinking={"type": "disabled"})).session
    assert 'data-finding="thinking_always_on"' in page_of(diagnose(session))


@pytest.mark.parametrize("body", [None, {"messages": [None, {"role": []}], "tools": [1, {}], "thinking": 3}])
def test_a_strange_body_has_a_diagnosis(app, body, caplog):
    app.call(body)
    assert page_of(diagnose(app.call(body).session))
    assert caplog.records == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "a\nAt 2027-01-02T09:01:07Z.\nb",
            "a\nAt 2027-01-02T09:02:08Z.\nb",
            (2, "2027-01-02T09:01:07Z", "2027-01-02T09:02:08Z"),
        ),
        ("现在是九点。", "现在是十点。", (1, "九", "十")),
        ("a\nb", "a\nnew\nb", (2, "", "new")),
        ("a\n\nb", "a\nb", (2, "↵", "")),
        ("a.\nb", "a. \nb", (1, "a.", "a.␣")),
    ],
)
def test_a_difference_is_quoted_in_whole_words(old, new, expected):
    difference = first_difference(old, new)
    assert (difference.line, difference.before, difference.after) == expected


@pytest.mark.parametrize("text", [None, "", "0", "-1", "1.5", "²", "9" * 5000], ids=range(7))
def test_a_bad_number_of_calls_gives_the_default(text):
    assert VolumeForm({"monthly_calls": text}).calls == DEFAULT_MONTHLY_CALLS


def test_what_is_stored_and_read_does_not_grow_with_the_session(app):
    query_counts = []
    for steps in range(30):
        call = app.call(tool_loop(steps, system=RULES), usage=Usage(3000, 9, 2944))
        if steps in (2, 29):
            backlog.analyse_all()
            with CaptureQueriesContext(connection) as queries:
                diagnose(call.session)
            query_counts.append(len(queries))
    blob_bytes = Blob.objects.aggregate(size=Sum(Length("data")))["size"]
    assert query_counts[0] == query_counts[1]
    assert RecentPrompt.objects.count() == 1
    assert blob_bytes < Session.objects.get().stored_bytes < blob_bytes + 30 * 1000


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by the size of its tables")
def test_looking_for_calls_to_analyse_reads_no_analysed_ones(db):
    waiting = backlog.waiting_calls(Session.objects.all()).order_by(*backlog.OLDEST_FIRST)
    assert "calls_to_analyse" in waiting.explain()


@pytest.mark.parametrize(
    ("first_position", "seconds_later", "still_waiting"),
    [
        (1, backlog.HURRIED_ROUND_SECONDS, 1),
        (1, backlog.ROUND_SECONDS, 0),
        (backlog.LONG_SESSION_CALLS + 1, backlog.HURRIED_ROUND_SECONDS, 0),
    ],
)
def test_only_a_long_session_hurries_the_next_round(app, monkeypatch, first_position, seconds_later, still_waiting):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(backlog, "time", clock)
    rounds = backlog.Rounds()
    app.call(chat("A"))
    Call.objects.update(position=first_position)
    rounds.analyse_if_due()
    app.call(chat("B"))
    clock.monotonic = lambda: seconds_later
    rounds.analyse_if_due()
    assert Call.objects.filter(analysis=None).count() == still_waiting


@pytest.mark.parametrize("length", [0, 1, BLOCK_ITEMS - 1, BLOCK_ITEMS, BLOCK_ITEMS + 1, 3 * BLOCK_ITEMS])
@pytest.mark.parametrize(("old_end", "new_end"), [("", ""), ("", "b"), ("b", ""), ("b", "c"), ("bx", "cx")])
def test_an_equal_start_of_any_length_is_measured(length, old_end, new_end):
    assert equal_length("a" * length + old_end, "a" * length + new_end) == length


def test_a_call_without_text_waits_for_the_process_that_holds_its_body(db):
    app = Application(keeps_text=False)
    app.now = timezone.now()
    first = app.call(chat("A"))
    app.call(chat("A", "Ok", "B"))
    app.call(chat("Other"))
    body = unstored_bodies.pop(first.pk)
    backlog.analyse_all()
    assert Call.objects.filter(analysis=None).count() == 2
    unstored_bodies[first.pk] = body
    assert diagnose(first.session).waiting_calls == 0
    assert first.pk not in unstored_bodies


def test_calls_a_month_are_read_as_people_type_them_or_else_refused(owner):
    program = Program(owner.user)
    for time in ("14:31", "14:32"):
        program.post("demo", "chat/completions", chat(f"/echo {time}", system=f"It is {time}\n{RULES}"))
    address = reverse("session", args=[Session.objects.order_by("first_at", "archive").last().pk])
    page = soup(owner.get(address, {"monthly_calls": "2.500"}))
    assert page.select_one("#monthly-calls")["value"] == "2,500"

    page = soup(owner.get(address, {"monthly_calls": "50.000"}))
    assert page.select_one("#monthly-calls")["value"] == "50.000"
    assert "could mean 50 or 50000" in page.select_one("#monthly-calls-error").text


def test_a_timestamp_is_found_from_the_proxy_to_the_page(owner):
    program = Program(owner.user)
    for time in ("09:01", "09:02"):
        program.post("demo", "chat/completions", chat(f"/echo {time}", system=f"It is {time}\n{RULES}"))
    first, second = Session.objects.order_by("first_at", "archive")
    page = owner.get(reverse("session", args=[second.pk]), {"monthly_calls": "5000"}).text
    assert 'data-cache-break="system"' in page
    assert "<code>09:01</code> changed to <code>09:02</code>" in page
    assert "At 5,000 calls per month" in page
    assert reverse("session", args=[first.pk]) in page


@pytest.mark.parametrize("keeps_text", [True, False])
def test_a_chain_of_stored_responses_is_one_session_with_its_break(owner, keeps_text):
    program = Program(owner.user, keeps_text=keeps_text)
    body = {"model": "glm-5.3", "input": "/echo Yes", "store": True}
    for time in ("09:01", "09:01", "09:02"):
        answer = program.post("demo", "responses", body | {"instructions": f"It is {time}\n{RULES}"})
        body["previous_response_id"] = json.loads(answer.content)["id"]
    found = diagnose(Session.objects.get()).cache_findings
    assert {position: each.break_kind for position, each in found.items()} == {3: "system"}


def test_a_prompt_that_was_edited_once_is_not_priced_as_if_every_call_broke(app):
    for number, version in enumerate("1111111111" + "2"):
        call = app.call(chat(f"Question {number}", system=f"Version {version}\n{RULES}"), usage=Usage(2250, 9, 0))
    diagnosis = diagnose(call.session)
    [saving] = diagnosis.savings
    assert saving.amount_a_month == saving.amount * DEFAULT_MONTHLY_CALLS / 10
    assert "1 of the last 10 conversations" in text_of(diagnosis)
