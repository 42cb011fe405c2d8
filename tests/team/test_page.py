from datetime import UTC, datetime

import pytest
from django.db import connection

from playground.accounts import members
from playground.experiments.sets.models import RowSet
from playground.prompts.saving import save_version
from playground.sharing.models import Share
from playground.sharing.publishing import team_shares
from playground.team.news import count_news
from tests.experiments.page import ExperimentPage, numbered
from tests.runtime import runtime
from tests.screen import Screen, soup
from tests.sharing.steps import share
from tests.team.steps import content, news, private_prompt, private_set, set_visible, team_prompt, team_set, titles

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def visit(client):
    """Open the Team page, and post as it does once it is shown."""
    page = soup(client.get("/team"))
    for control in page.select("[name=until]"):
        client.post("/team/seen", {"until": control["value"]})
    return page


@pytest.fixture
def one_of_each(member):
    team_prompt(member, "Éclair", note="Shorter")
    team_set(member, "Cases")
    set_visible(member, ExperimentPage(member).run(name="Sums", **numbered(1)).record)
    share(Screen(member, provider="demo").send("Hi"), link_title="Look", note="Odd answer", listed="on")


def test_an_empty_page_says_how_to_share(owner, member):
    private_prompt(owner)
    private_set(owner)
    assert soup(member.get("/team")).select("#how-to-share")


def test_all_kinds_are_listed_newest_first_and_are_filtered_and_searched(one_of_each, owner):
    assert titles(owner) == ["Look", "Sums", "Cases", "Éclair"]
    assert titles(owner, "?kind=set") == ["Cases"]
    assert titles(owner, "?q=éCLAIR+shorter") == ["Éclair"]
    assert titles(owner, "?q=odd+member&kind=share") == ["Look"]
    assert titles(owner, "?q=%25%00&page=x&since=9&kind=y") == []
    assert news(owner) == "4"


def test_an_expired_share_and_a_deleted_experiment_are_neither_listed_nor_news(one_of_each, owner, member):
    assert news(owner) == "4"
    Share.objects.update(expires=LONG_AGO)
    member.post(soup(member.get("/team?kind=experiment")).select_one(".team-items a")["href"] + "/delete")
    assert titles(owner) == ["Cases", "Éclair"]
    assert news(owner) == "2"


def test_news_is_what_others_listed_or_saved_since_the_last_visit(owner, member):
    prompt = team_prompt(owner)
    team_set(owner)
    assert news(owner) == ""
    assert len(visit(member).select("[data-new]")) == 2
    assert news(member) == ""
    set_visible(owner, prompt)
    assert not visit(member).select("[data-new]")

    save_version(member.user, "refunds", content("Two"), base=prompt.versions.get().ref)
    assert news(member) == ""
    assert news(owner) == "1"
    assert titles(owner) == ["refunds", "cases"]


def test_an_older_page_does_not_make_read_items_new_again(owner, member):
    team_set(owner)
    visit(member)
    member.post("/team/seen", {"until": LONG_AGO.isoformat()})
    assert news(member) == ""


def test_later_pages_still_show_what_was_new(owner, member, django_assert_num_queries):
    RowSet.objects.bulk_create(RowSet(owner=owner.user, name=f"set {n}", listed=LONG_AGO) for n in range(120))
    assert news(member) == "99+"
    with django_assert_num_queries(1):
        count_news(member.user)
    second = soup(member.get("/team" + visit(member).select_one("[rel=next]")["href"]))
    assert len(second.select("[data-new]")) == 30
    assert news(member) == ""


def test_what_a_removed_member_listed_stays_until_the_owner_removes_it(one_of_each, owner, member):
    assert not soup(owner.get("/team")).select(".team-items form")
    assert owner.post(f"/team/set/{RowSet.objects.get().pk}/remove").status_code == 404
    members.remove(runtime.slots, member.user)
    page = soup(owner.get("/team"))
    links = [link["href"] for link in page.select(".team-items a")]
    assert [owner.get(link).status_code for link in links] == [200] * 4
    assert owner.post("/team/share/x/remove").status_code == 404
    for form in page.select(".team-items form"):
        owner.post(form["action"])
    assert titles(owner) == []
    assert [owner.get(link).status_code for link in links] == [404] * 4


def test_a_long_note_is_shortened(owner, member):
    share(Screen(member, provider="demo").send("Hi"), link_title="Look", note="word " * 60, listed="on")
    note = visit(owner).select_one(".team-note").text
    assert note == ("word " * 60)[:199] + "…"


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it reads SQLite's query plans")
def test_the_shares_are_listed_without_reading_their_snapshots(owner):
    assert "COVERING INDEX team_shares" in team_shares().values_list("pk", "listed").explain()
