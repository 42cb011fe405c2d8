import json
import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from playground.conversations.library.listing import PAGE_SIZE
from tests.browser.steps import button, send, violations
from tests.streams import chat_stream


def start(page, text):
    page.goto("/?provider=zai")
    send(page, text)
    expect(row(page, text)).to_be_visible()


def row(page, title):
    return page.locator("#conversations li").filter(has=page.get_by_role("link", name=title, exact=True))


def choose(page, action):
    page.get_by_label("More", exact=True).click()
    button(page, action).click()


def test_renaming_and_pinning_leave_the_draft_alone(page):
    start(page, "First words")
    expect(page.locator("h1.conversation-title")).to_have_text("First words")
    page.fill("[name=message]", "half a thought")
    choose(page, "Rename")
    page.get_by_label("Title").fill("Retry policy")
    assert violations(page) == []
    page.keyboard.press("Enter")
    expect(page).to_have_title(re.compile("^Retry policy"))
    expect(page.locator("h1.conversation-title")).to_have_text("Retry policy")
    expect(page.locator("dialog")).to_be_hidden()
    choose(page, "Pin")
    expect(page.locator("#conversations h2").first).to_have_text("Pinned")
    choose(page, "Unpin")
    expect(page.locator("#conversations h2").first).to_have_text("Today")
    expect(row(page, "Retry policy").get_by_role("link")).to_have_attribute("aria-current", "page")
    expect(page.locator("[name=message]")).to_have_value("half a thought")


def test_a_row_is_managed_from_the_keyboard(page):
    start(page, "First words")
    row(page, "First words").get_by_role("link").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Title")).to_have_value("First words")
    page.keyboard.press("Escape")
    expect(row(page, "First words").get_by_label("Manage")).to_be_focused()


def delete_from_list(page, title):
    row(page, title).get_by_label("Manage").click()
    button(page.locator("dialog"), "Delete").click()
    expect(row(page, title)).to_have_count(0)


def undo_notice(page, title):
    return page.locator("[data-deleted]", has_text=f"“{title}”")


def import_conversation(page, *texts):
    messages = [{"role": "user", "content": text} for text in texts]
    token = json.loads(page.locator("body").get_attribute("hx-headers"))
    source = json.dumps({"model": "glm-5.3", "messages": messages})
    page.request.post("/import", form={"source": source, "confirm": "1"}, headers=token)


def test_each_deletion_can_be_undone_in_place_until_its_time_is_up(page):
    page.clock.install()
    start(page, "Twice")
    choose(page, "Duplicate")
    expect(page).to_have_title(re.compile(r"^Twice \(copy\)"))
    start(page, "Kept")
    page.evaluate("window.isSamePage = true")
    delete_from_list(page, "Twice")
    delete_from_list(page, "Twice (copy)")
    expect(button(undo_notice(page, "Twice (copy)"), "Undo")).to_be_focused()
    assert violations(page) == []
    button(undo_notice(page, "Twice"), "Undo").click()
    expect(row(page, "Twice")).to_be_visible()
    expect(undo_notice(page, "Twice")).to_have_count(0)
    page.clock.fast_forward("02:01")
    expect(undo_notice(page, "Twice (copy)")).to_have_count(0)
    assert page.evaluate("window.isSamePage")


def test_deleting_a_conversation_while_it_streams_offers_undo_in_every_tab(page, context, provider):
    released = threading.Event()
    provider.will(lambda exchange: released.wait(60))
    page.goto("/?provider=zai")
    send(page, "Endless", "streaming")
    other_tab = context.new_page()
    other_tab.goto(page.url)
    choose(page, "Delete")
    for tab in (page, other_tab):
        expect(tab.locator("h1")).to_have_text("New conversation")
        expect(undo_notice(tab, "Endless")).to_be_in_viewport()
    button(undo_notice(other_tab, "Endless"), "Undo").click()
    expect(other_tab.locator("[data-status]")).to_have_attribute("data-status", "stopped")
    expect(undo_notice(page, "Endless")).to_have_count(0)
    released.set()


def test_every_action_on_this_branch_takes_the_one_that_this_tab_shows(page, context, provider):
    provider.will(chat_stream("Opening"), chat_stream("Answer here", input=111), chat_stream("Answer there", input=222))
    start(page, "Forked")
    send(page, "Second question")
    other_tab = context.new_page()
    other_tab.goto(page.url)
    button(other_tab, "Regenerate").last.click()
    expect(other_tab.locator("[data-status=completed]").last).to_contain_text("Answer there")

    for name in ("This branch as Markdown", "This branch as HTML"):
        page.get_by_label("More", exact=True).click()
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        assert "Answer here" in Path(download.value.path()).read_text()
    forecasts = [page.request.get(tab.locator("#forecast-link").get_attribute("href")).url for tab in (page, other_tab)]
    assert forecasts[0] != forecasts[1]
    button(page, "Share").click()
    expect(page.frame_locator("dialog iframe").locator(".reply").last).to_contain_text("Answer here")
    page.keyboard.press("Escape")
    choose(page, "Duplicate")
    expect(page.locator("h1")).to_have_text("Forked (copy)")
    expect(page.locator("[data-status]").last).to_contain_text("Answer here")


def test_search_works_by_keyboard_and_opens_at_the_message(page, provider):
    provider.will(chat_stream("Un café à 北京"), chat_stream("line\n\n" * 80))
    start(page, "Travel")
    send(page, "More")
    page.goto("/")
    page.keyboard.press("Control+k")
    expect(page.get_by_label("Words to find")).to_be_focused()
    page.keyboard.type("CAFE 北京")
    expect(page.locator(".hit mark")).to_have_text(["café", "北京"])
    assert violations(page) == []
    page.keyboard.press("ArrowDown")
    expect(page.locator(".hit")).to_be_focused()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page).to_have_title(re.compile("^Travel"))
    expect(page.locator("[data-status]").first).to_be_in_viewport()
    expect(page).to_have_url(re.compile(r"/c/\w+$"))


def test_the_help_panel_lists_the_keys(page):
    page.goto("/")
    page.keyboard.press("Control+/")
    expect(page.locator("dialog")).to_contain_text("Search conversations")
    assert violations(page) == []
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()


def test_the_dialog_selects_the_title_and_pin_keeps_what_was_typed(page):
    start(page, "Old name")
    choose(page, "Rename")
    expect(page.get_by_label("Title")).to_be_focused()
    page.keyboard.type("New name")
    button(page.locator("dialog"), "Pin").click()
    expect(row(page, "New name")).to_be_visible()


def test_a_hit_far_from_the_end_is_scrolled_to(page):
    page.goto("/")
    import_conversation(page, *("A narwhal" if n == 15 else f"Line {n}" for n in range(130)))
    page.keyboard.press("Control+k")
    page.get_by_label("Words to find").fill("narwhal")
    page.keyboard.press("Enter")
    expect(page.locator(".message-text", has_text="A narwhal")).to_be_in_viewport()


def test_the_list_keeps_its_place_and_its_older_rows(page):
    page.goto("/")
    for number in range(PAGE_SIZE + 2):
        import_conversation(page, f"Note {number}")
    page.goto("/?provider=zai")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    send(page, "Newest")
    # Other tests leave their conversations in the list too.
    ours = page.locator("#conversations li a", has_text=re.compile("^(Newest|Note )"))
    expect(ours.first).to_have_text("Newest")
    assert [url for url in asked if "/conversations" in url or url.endswith("/ending")] == []
    button(page, "Show older").click()
    expect(ours).to_have_count(PAGE_SIZE + 3)
    row(page, "Note 0").get_by_label("Manage").click()
    page.get_by_label("Title").fill("Oldest note")
    page.keyboard.press("Enter")
    expect(row(page, "Oldest note")).to_be_in_viewport()
    row(page, "Oldest note").get_by_role("link").click()
    expect(page.locator("h1")).to_have_text("Oldest note")
    expect(row(page, "Oldest note")).to_be_in_viewport()

    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.locator("h1")).to_be_in_viewport()
    page.locator(".show-sidebar").click()
    expect(row(page, "Oldest note")).to_be_in_viewport()


def test_several_are_selected_exported_deleted_and_brought_back(page, context):
    for title in ("Tidy one", "Tidy two", "Tidy three"):
        start(page, title)
    tab = context.new_page()
    tab.goto("/conversations/select")
    count = tab.locator("#selected-count")
    expect(count).to_have_text("0 selected")
    tab.locator("#selection").get_by_text("Tidy three").click()
    tab.locator("#selection").get_by_text("Tidy one").click(modifiers=["Shift"])
    expect(count).to_have_text("3 selected")
    tab.get_by_role("checkbox", name="Tidy one").press("Space")
    expect(count).to_have_text("2 selected")
    tab.keyboard.press("Shift+ArrowUp")
    expect(count).to_have_text("3 selected")
    assert violations(tab) == []
    tab.goto("/usage")
    tab.go_back()
    expect(count).to_have_text("3 selected")

    with tab.expect_download() as download:
        button(tab, "Export").click()
    assert len(json.loads(Path(download.value.path()).read_text())["conversations"]) == 3

    button(tab, "Delete").click()
    expect(tab.get_by_role("checkbox", name="Tidy")).to_have_count(0)
    expect(page.locator("h1.conversation-title", has_text="Tidy three")).to_have_count(0)
    tab.locator(".undo", has_text="Deleted 3 conversations").get_by_role("button").click()
    expect(tab.get_by_role("checkbox", name="Tidy")).to_have_count(3)
    expect(count).to_have_text("0 selected")


@pytest.mark.parametrize(("platform", "keys"), [("Linux x86_64", '"Ctrl K"'), ("MacIntel", '"⌘K"')])
def test_a_button_names_the_modifier_key_of_the_system(page, platform, keys):
    page.add_init_script(f"Object.defineProperty(navigator, 'platform', {{ value: '{platform}' }})")
    page.goto("/")
    assert page.locator("#open-search kbd").evaluate("key => getComputedStyle(key, '::before').content") == keys
