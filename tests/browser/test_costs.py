"""The cost pages in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, send, violations
from tests.streams import chat_stream


def test_a_reply_leads_to_its_forecast_as_soon_as_it_ends(page, provider):
    provider.will(chat_stream(input=10_000, cached=8_000, output=1_000))
    page.goto("/?provider=zai&format=chat&model=glm-5.3")
    reply = send(page, "Hi")
    reply.locator(".cost summary").click()
    reply.get_by_role("link", name="Forecast a month of these").click()
    expect(page.locator("[data-month=cached]")).to_have_text("$9.28")
    page.get_by_label("Requests a month").fill("2,000")
    page.keyboard.press("Enter")
    expect(page.locator("[data-month=cached]")).to_have_text("$18.56")


@pytest.mark.parametrize(
    ("scripts", "said"), [(True, "Days are in Australia/Adelaide."), (False, "Days are in UTC, because")]
)
def test_days_are_in_the_browsers_zone(browser, server, context, scripts, said):
    with browser.new_context(timezone_id="Australia/Adelaide", java_script_enabled=scripts) as abroad:
        abroad.add_cookies(context.cookies())
        page = abroad.new_page()
        page.goto(f"{server.url}/usage", wait_until="commit")
        expect(page.locator("#zone")).to_contain_text(said)


def test_the_pages_are_accessible_and_fit_a_phone(page, provider):
    page.goto("/?provider=evolink&model=glm-5.3")
    send(page, "Hi")
    page.goto("/rates")
    page.get_by_role("link", name="Add rates for EvoLink").click()
    page.get_by_label("Input, $ a million tokens", exact=True).fill("$1,25")
    button(page, "Save").click()
    expect(page.locator("#rates-evolink")).to_contain_text("$1.25")
    page.get_by_role("link", name="Budgets").click()
    page.get_by_label("Workspace: limit").fill("50")
    button(page, "Save").click()
    expect(page.locator("#workspace [data-left]")).to_have_text("$49.99")
    page.set_viewport_size({"width": 390, "height": 800})
    for address in ("/usage", "/forecast?turns=3", "/rates", "/budgets"):
        page.goto(address)
        assert violations(page) == []
        assert page.locator("main").evaluate("main => main.scrollWidth - main.clientWidth") == 0
    page.goto("/forecast?input=6&output=88&requests=100000&searches=1")
    assert page.get_by_role("region", name="The sum").evaluate("sum => sum.scrollWidth - sum.clientWidth") == 0
