"""Real Chromium on the built console. A script error or a policy violation fails any test."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from linsang.sample.network import Network

PATIENCE_MILLISECONDS = 60_000
ADMIN = {"username": "admin", "password": "correct horse battery"}

expect.set_options(timeout=PATIENCE_MILLISECONDS)


# Not for the whole run: Playwright's event loop would stay in the way of other suites.
@pytest.fixture(scope="module")
def chromium():
    names = filter(None, [os.environ.get("LINSANG_CHROMIUM"), "chromium", "chromium-browser"])
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.fail("Chromium is not on PATH. Install it, or name it in LINSANG_CHROMIUM.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def server(appliance):
    """The server behind `page`. A file whose tests can share one overrides this."""
    return appliance


@pytest.fixture
def provoked():
    """Chromium logs each failed request. A test adds the status or error that it means to cause."""
    return set()


@pytest.fixture
def visitor(chromium, server, provoked):
    """A page that is not signed in, in a zone far from UTC."""
    context = chromium.new_context(
        base_url=server.url,
        viewport={"width": 1440, "height": 900},
        timezone_id="Pacific/Chatham",
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(PATIENCE_MILLISECONDS)
    page = context.new_page()
    complaints = []

    def on_console(message):
        failure = re.match(r"Failed to load resource: .*?(\d{3}|ERR_)", message.text)
        cause, url = failure and failure[1], message.location["url"]
        signed_out = cause == "401" and url.endswith("/api/v1/session")
        if message.type == "error" and not signed_out and cause not in provoked:
            complaints.append(f"{message.text} ({url})")

    def on_request(request):
        if not request.url.startswith((server.url, "data:")):
            complaints.append(f"Request to {request.url}")

    page.on("console", on_console)
    page.on("request", on_request)
    page.on("pageerror", lambda error: complaints.append(str(error)))
    yield page
    context.close()
    assert complaints == []


@pytest.fixture
def admin():
    return ADMIN


@pytest.fixture
def page(visitor, server):
    """A page that is signed in as the first admin, on the list of investigations."""
    if visitor.request.get("/api/v1/setup").json()["needed"]:
        answer = visitor.request.post("/api/v1/setup", data=ADMIN | {"secret": server.setup_secret})
    else:
        answer = visitor.request.post("/api/v1/session", data=ADMIN)
    assert answer.ok, answer.text()
    visitor.goto("/investigations")
    expect(visitor.get_by_role("heading", name="Investigations", exact=True)).to_be_visible()
    return visitor


@pytest.fixture
def network():
    """Builds a capture that starts at 2019-05-15 08:00:00 UTC."""
    return Network(1_557_907_200, "10.0.0.53", {"shop.example": "192.0.2.10"})
