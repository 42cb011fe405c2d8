from playwright.sync_api import expect

from tests.accounts.steps import PASSWORD
from tests.browser.steps import button, violations


def test_a_member_is_invited_sets_a_password_and_leaves_no_draft_behind(page, context):
    page.goto("/")
    page.fill("[name=message]", "the owner’s draft")
    page.goto("/account/members")
    page.get_by_label("Username").fill("Ana")
    button(page, "Invite").click()
    button(page, "Copy").click()
    link = page.evaluate("navigator.clipboard.readText()")
    assert violations(page) == []

    context.clear_cookies()
    page.goto(link)
    button(page, "Continue").click()
    page.get_by_label("New password", exact=True).fill(PASSWORD)
    page.get_by_label("New password again").fill(PASSWORD)
    button(page, "Save password").click()
    expect(page.get_by_text("Your password is saved")).to_be_visible()
    assert violations(page) == []

    page.goto("/")
    page.fill("[name=message]", "Ana’s draft")
    page.get_by_role("link", name="Account").click()
    page.wait_for_url("**/account")
    button(page, "Sign out").click()
    page.get_by_label("Username").fill("ana")
    [left] = page.evaluate("Object.values(localStorage)")
    assert "the owner’s draft" in left
    assert violations(page) == []
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("[name=message]")).to_have_value("")
