import pytest
from playwright.sync_api import expect

from .console import button, go_to, search, section
from .test_session import sign_in


@pytest.fixture
def server(shared_appliance):
    return shared_appliance


def open_setting(page, name):
    page.get_by_role("link", name="Settings").click()
    go_to(page, name)


def manage(page, user, action):
    button(page, f"Manage {user}").click()
    page.get_by_role("menuitem", name=action).click()


def test_an_admin_manages_a_user_and_the_audit_log_tells_of_it(page, provoked):
    provoked.add("409")
    dialog, row = page.get_by_role("dialog"), page.get_by_role("row", name="<i>zoë")
    open_setting(page, "Users")
    button(page, "Add a user").click()
    dialog.get_by_label("Username").fill("<i>zoë")
    dialog.get_by_label("First password").fill("a first password")
    button(dialog, "Add").click()
    expect(row).to_contain_text("Analyst")

    manage(page, "<i>zoë", "Change role")
    dialog.get_by_label("Viewer").check()
    button(dialog, "Change").click()
    expect(row).to_contain_text("Viewer")
    manage(page, "<i>zoë", "Disable")
    expect(row).to_contain_text("Disabled")
    manage(page, "<i>zoë", "Delete")
    button(dialog, "Delete").click()
    expect(row).to_be_hidden()

    manage(page, "admin", "Delete")
    button(dialog, "Delete").click()
    expect(dialog.get_by_role("alert")).to_contain_text("no admin who can sign in")
    button(dialog, "Cancel").click()

    go_to(page, "Audit log")
    search(page, "zoë")
    told = ["Time", "Delete user", "<i>zoë: disabled", "<i>zoë: role viewer", "Create user"]
    expect(page.get_by_role("row")).to_have_count(len(told))
    expect(page.get_by_role("row")).to_contain_text(told)


def test_a_token_is_shown_once_and_works_until_it_is_revoked(page, server):
    open_setting(page, "Tokens")
    button(page, "New token").click()
    page.get_by_label("Name").fill("nightly")
    button(page, "Create").click()
    button(page, "Copy the token").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    token = page.evaluate("navigator.clipboard.readText()")
    script, headers = server.client(None), {"Authorization": f"Bearer {token}"}
    assert script.get("/rules", headers=headers).status_code == 200

    page.reload()
    row = page.get_by_role("row", name="nightly")
    expect(row).not_to_contain_text("Never")
    expect(page.get_by_text(token)).to_be_hidden()
    button(row, "Revoke").click()
    button(page.get_by_role("dialog"), "Revoke").click()
    expect(row).to_contain_text("Revoked")
    assert script.get("/rules", headers=headers).status_code == 401


def test_a_viewer_changes_their_password_and_is_offered_no_admin_pages(visitor, server):
    user = {"username": "vic", "password": "a first password"}
    assert server.client().post("/users", json=user | {"role": "viewer"}).is_success
    visitor.goto("/settings/password")
    sign_in(visitor, **user)
    offered = visitor.get_by_role("navigation", name="Settings")
    expect(offered).to_contain_text("Tokens")
    expect(offered).not_to_contain_text("Users")

    visitor.get_by_label("Current password").fill(user["password"])
    for label in ("New password", "Repeat the new password"):
        visitor.get_by_label(label, exact=True).fill("a second password")
    button(visitor, "Change password").click()
    expect(visitor.get_by_text("Your password is changed.")).to_be_visible()
    button(visitor, "vic").click()
    visitor.get_by_role("menuitem", name="Sign out").click()
    sign_in(visitor, "vic", "a second password")
    expect(button(visitor, "vic")).to_be_visible()


def test_the_reference_describes_every_route_with_nothing_from_elsewhere(page, server):
    paths = server.client(None).get("/openapi.json").json()["paths"]
    open_setting(page, "API reference")
    expect(page.locator("summary")).to_have_count(sum(map(len, paths.values())))
    page.get_by_text("/api/v1/investigations/from-uploads").click()
    page.reload()
    described = section(page, "investigations")
    expect(described).to_contain_text("""--json '{"uploads":["..."]}'""")
    expect(described).to_contain_text("suggested_home_net")
