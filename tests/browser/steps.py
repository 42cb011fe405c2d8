"""What a person does on the main screen."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def send(page, text, status="completed", timeout=None):
    """Returns the reply once it has that status."""
    reply = page.locator("[data-status]").nth(page.locator("[data-status]").count())
    page.fill("[name=message]", text)
    button(page, "Send").click()
    expect(reply).to_have_attribute("data-status", status, timeout=timeout)
    return reply


def violations(page):
    found = Axe().run(page).response["violations"]
    return [(violation["id"], node["html"][:200]) for violation in found for node in violation["nodes"]]
