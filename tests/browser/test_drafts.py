"""Nothing that is typed or attached on the main screen is lost, and whatever replaces it can be undone."""

import json

from playwright.sync_api import expect

from tests.browser.steps import button, choose_for_reply, edit_box, open_edit, photo, send, violations, wait_until_saved
from tests.streams import delta, finish, sse

CALL = {"index": 0, "id": "a", "function": {"name": "get_weather", "arguments": "{}"}}


def type_system_prompt(page, text):
    page.locator("#system-prompt").evaluate("details => details.open = true")
    page.fill("[name=system]", text)


def wait_for_copy(page, text):
    """Wait until this tab can see the copy that another has left, because tabs learn of each other's writes late."""
    page.wait_for_function("text => JSON.stringify(localStorage).includes(text)", arg=text)


def test_a_whole_draft_survives_a_reload_and_a_visit_to_another_page(page, provider):
    page.goto("/?provider=zai&model=glm-5.3-flash")
    page.set_input_files("#image-files", photo())
    expect(page.locator("#attached img")).to_have_count(1)
    type_system_prompt(page, "Be brief")
    page.fill("[name=temperature]", "0.3")
    page.fill("[name=message]", "What is this?")
    page.reload()
    page.get_by_role("link", name="Prompts").click()
    page.get_by_role("link", name="New conversation").click()
    expect(page.locator("#draft-notices")).to_contain_text("Your unsent draft and its settings were restored")
    assert violations(page) == []
    button(page, "Send").click()
    expect(page.locator("[data-status=completed]")).to_have_count(1)
    [sent] = provider.bodies
    assert sent["model"] == "glm-5.3-flash"
    assert sent["temperature"] == 0.3
    assert sent["messages"][0]["content"] == "Be brief"
    assert [block["type"] for block in sent["messages"][1]["content"]] == ["text", "image_url"]
    page.get_by_role("link", name="New conversation").click()
    expect(page.locator("[name=message]")).to_have_value("")
    expect(page.locator("[name=temperature]")).to_have_value("")


def test_each_tab_has_its_own_draft_and_a_closed_tabs_is_offered(page, context):
    page.goto("/?provider=demo")
    page.fill("[name=message]", "First tab")
    second = context.new_page()
    second.goto("/?provider=demo")
    expect(second.locator("[name=message]")).to_have_value("")
    second.fill("[name=message]", "Second tab")
    page.reload()
    expect(page.locator("[name=message]")).to_have_value("First tab")
    second.goto("/usage")
    wait_for_copy(page, "Second tab")
    page.reload()
    button(page, "Restore").click()
    expect(page.locator("[name=message]")).to_have_value("Second tab")
    button(page, "Undo").click()
    expect(page.locator("[name=message]")).to_have_value("First tab")


def test_a_duplicated_tab_leaves_its_own_draft(page, context):
    page.goto("/?provider=demo")
    page.fill("[name=message]", "Both")
    with context.expect_page() as opened:
        page.evaluate("() => { window.open(location.href) }")
    expect(opened.value.locator("[name=message]")).to_have_value("Both")
    third = context.new_page()
    third.goto("/usage")
    for tab, text in (page, "Original"), (opened.value, "Duplicate"):
        tab.fill("[name=message]", text)
        tab.goto("/usage")
        wait_for_copy(third, text)
    third.goto("/?provider=demo")
    expect(third.locator(".draft-notice q")).to_have_text(["Duplicate", "Original"])


def test_the_message_follows_back_and_forward_over_a_change_of_format(page):
    page.goto("/?provider=zai")
    send(page, "Hi")
    page.fill("[name=message]", "Next")
    for format in "responses", "messages":
        page.check(f"[name=format][value={format}]")
        expect(page.locator("[name=drawn]")).to_have_value(f"{format} zai glm-5.3")
    for step, format in (-1, "chat"), (1, "messages"):
        with page.expect_event("load"):
            page.evaluate("step => history.go(step)", step)
        expect(page.locator("[name=format]:checked")).to_have_value(format)
        expect(page.locator("[name=message]")).to_have_value("Next")


def test_an_edit_that_another_closed_is_still_offered_after_a_send(page):
    page.goto("/?provider=zai")
    send(page, "One")
    open_edit(page, page.locator(".role-user"), "One, edited")
    choose_for_reply(page.locator(".reply"), "Edit")
    expect(edit_box(page)).to_have_value("Hello")
    send(page, "Two")
    button(page, "Undo").click()
    expect(edit_box(page)).to_have_value("One, edited")


def test_an_open_edit_survives_regenerate_an_arrow_a_reload_and_cancel(page, provider):
    page.goto("/?provider=zai")
    send(page, "One")
    send(page, "Two")
    open_edit(page, page.locator(".role-user").last, "Two, edited")
    button(page, "Regenerate").last.click()
    expect(page.locator("[data-status=completed] .branches")).to_contain_text("2/2")
    expect(edit_box(page)).to_have_value("Two, edited")
    page.reload()
    expect(edit_box(page)).to_have_value("Two, edited")

    button(page, "Regenerate").first.click()
    expect(page.locator("#draft-notices")).to_contain_text("unsaved edit")
    expect(page.locator("[data-status=completed]")).to_have_count(1)
    button(page, "Show it").click()
    expect(edit_box(page)).to_have_value("Two, edited")
    edit_box(page).press("Escape")
    expect(edit_box(page)).to_have_count(0)
    button(page, "Undo").click()
    expect(edit_box(page)).to_have_value("Two, edited")
    button(page, "Save and send").click()
    expect(page.locator(".role-user").last).to_contain_text("2/2")
    page.reload()
    expect(page.locator(".message-editor, .draft-notice")).to_have_count(0)


def test_a_setting_that_is_changed_offline_is_saved_later_and_invalid_text_is_kept(page, context):
    page.goto("/?provider=zai")
    send(page, "Hi")
    context.set_offline(True)
    page.fill("[name=temperature]", "0.4")
    expect(page.locator("#toast")).to_contain_text("cannot be reached")
    context.set_offline(False)
    wait_until_saved(page)
    page.fill("[name=max_tokens]", "many")
    page.reload()
    expect(page.locator("[name=max_tokens]")).to_have_value("many")
    second = context.new_page()
    second.goto(page.url)
    expect(second.locator("[name=temperature]")).to_have_value("0.4")
    expect(second.locator("[name=max_tokens]")).to_have_value("")


def test_an_example_and_a_prompt_can_be_undone(page):
    page.goto("/?provider=demo")
    page.get_by_role("tab", name="Prompt").click()
    page.get_by_label("Prompt name").fill("Plain")
    page.keyboard.press("Enter")
    expect(page.locator("#outcome")).to_contain_text("Plain v1")
    type_system_prompt(page, "My prompt")
    expect(page.locator("#outcome")).to_have_text("")
    page.fill("[name=message]", "My question")
    for example in "Tool calls", "JSON":
        with page.expect_response("**/bench/example/*"):
            page.locator("#examples button", has_text=example).first.click()
        expect(page.locator("[name=message]")).not_to_have_value("My question")
    page.reload()
    button(page, "Undo").last.click()
    expect(page.locator("[name=system]")).to_have_value("My prompt")
    expect(page.locator("[name=message]")).to_have_value("My question")
    send(page, "My question")

    page.get_by_role("tab", name="Prompt").click()
    page.click("#prompt-menu summary")
    button(page, "Plain v1").click()
    expect(page.locator("[name=system]")).to_have_value("")
    button(page, "Undo").click()
    wait_until_saved(page)
    page.reload()
    expect(page.locator("[name=system]")).to_have_value("My prompt")


def test_a_follow_up_goes_with_continue_and_with_a_change_of_format(page, provider):
    page.goto("/?provider=zai")
    button(page, "Compare").click()
    button(page, "Effort levels").click()
    page.fill("[name=message]", "Which?")
    button(page, "Send").click()
    expect(page.locator("[data-status=completed]")).to_have_count(3)
    page.fill("[name=message]", "Follow-up")
    button(page, "Continue").first.click()
    page.wait_for_url("**/c/*")
    expect(page.locator("[name=message]")).to_have_value("Follow-up")
    expect(page.locator(".column-card")).to_have_count(0)

    page.check("[name=format][value=responses]")
    with page.expect_event("load"):
        button(page, "Copy its messages here").click()
    button(page, "Send").click()
    expect(page.locator("[data-status=completed]")).to_have_count(1)
    assert "Which?" in json.dumps(provider.bodies[-1]["input"][0])
    assert "Follow-up" in json.dumps(provider.bodies[-1]["input"][-1])
    assert provider.bodies[-1]["reasoning"]["effort"] == "low"


def test_calls_that_share_an_id_keep_their_own_results(page, provider):
    provider.will(sse(delta(tool_calls=[CALL, CALL | {"index": 1}]), finish("tool_calls"), b"[DONE]"))
    page.goto("/?provider=zai")
    send(page, "Weather?")
    page.locator("[name=tool_result]").first.fill("Sunny")
    page.locator("[name=tool_result]").last.fill("Rainy")
    page.reload()
    send(page, "")
    assert [message["content"] for message in provider.bodies[1]["messages"][-2:]] == ["Sunny", "Rainy"]


def test_an_empty_tool_result_is_kept_and_sent(page, provider):
    provider.will(sse(delta(tool_calls=[CALL]), finish("tool_calls"), b"[DONE]"))
    page.goto("/?provider=zai")
    send(page, "Weather?")
    page.get_by_label("The tool returned nothing").check()
    page.reload()
    send(page, "")
    assert provider.bodies[1]["messages"][-1] == {"role": "tool", "tool_call_id": "a", "content": ""}


def test_an_older_tab_names_what_another_has_changed_and_can_load_it(page, context):
    page.goto("/?provider=zai")
    send(page, "Hi")
    second = context.new_page()
    second.goto(page.url)
    type_system_prompt(second, "Newer")
    wait_until_saved(second)
    type_system_prompt(page, "Older")
    send(page, "Again")
    page.reload()
    expect(page.locator("[name=system]")).to_have_value("Older")
    button(page, "Load the saved values").click()
    expect(page.locator("[name=system]")).to_have_value("Newer")
    button(page, "Undo").click()
    expect(page.locator("[name=system]")).to_have_value("Older")


def test_a_draft_is_drawn_even_if_another_script_loads_late(page):
    page.goto("/?provider=zai")
    page.fill("[name=max_tokens]", "many")

    def with_one_more_script(route):
        response = route.fetch()
        html = response.text().replace("</head>", '<script defer src="/late.js"></script></head>')
        route.fulfill(response=response, body=html)

    held = []
    page.route(page.url, with_one_more_script)
    page.route("**/late.js", lambda route: held.append(route))
    page.reload(wait_until="commit")
    expect(page.locator("[name=max_tokens]")).to_have_value("many")
    page.evaluate("() => new Promise((resolve) => setTimeout(resolve))")
    held[0].fulfill(content_type="text/javascript", body="")
    expect(page.locator("[name=max_tokens]")).to_have_attribute("aria-invalid", "true")


def test_signing_out_leaves_no_draft_in_any_tab(page, context):
    page.goto("/?provider=demo")
    page.fill("[name=message]", "A private thought")
    second = context.new_page()
    second.goto("/account")
    # The session is shared with the other tests, so it is not really ended.
    second.route("**/sign-out", lambda route: route.fulfill(body="Signed out"))
    second.on("dialog", lambda question: question.accept())
    button(second, "Sign out").click()
    page.wait_for_function("() => !JSON.stringify(sessionStorage).includes('private')")
    page.goto("/usage")
    assert "private" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
