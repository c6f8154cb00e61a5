"""The parts of the console that tests share, found as a user finds them: by role and label."""

import base64
import re
from pathlib import Path

from playwright.sync_api import expect

SERVER_AWAY = "ERR_"
"""Among `provoked`, it allows any failed connection: which kind Chromium sees is down to timing."""


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def tab(page, title):
    return page.get_by_role("tab", name=re.compile(f"^{title}"))


def rows(page):
    """The rows that the table of events or rules has drawn."""
    return page.get_by_role("grid").locator("[aria-selected]")


def open_row(page):
    return page.get_by_role("row", selected=True)


def detail(page):
    return page.get_by_role("complementary", name=re.compile("detail"))


def section(scope, title):
    return scope.get_by_role("region", name=title, exact=True)


def search_field(page):
    return page.get_by_role("search").get_by_role("textbox")


def search(page, query):
    search_field(page).fill(query)
    search_field(page).press("Enter")


def expect_total(page, count):
    """The table is about this many rows, loaded or not."""
    expect(page.get_by_role("grid")).to_have_attribute("aria-rowcount", str(count + 1))


def go_to(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def pick_file(page, label, name, content):
    with page.expect_file_chooser() as chooser:
        button(page, label).click()
    chooser.value.set_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    )


def drop_file(page, invitation, name, content):
    """Drags a file over the page, waits for the page's `invitation`, and lets go."""
    transfer = page.evaluate_handle(
        """([name, encoded]) => {
            const transfer = new DataTransfer();
            const bytes = Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0));
            transfer.items.add(new File([bytes], name));
            return transfer;
        }""",
        [name, base64.b64encode(content).decode()],
    )
    page.dispatch_event("main", "dragenter", {"dataTransfer": transfer})
    expect(page.get_by_text(invitation)).to_be_visible()
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})
    expect(page.get_by_text(invitation)).to_be_hidden()


def analyse(page, network, name="traffic.pcap"):
    """Uploads the network's capture from the list, and waits for its events."""
    pick_file(page, "Upload a capture", name, network.capture.to_pcap())
    expect(tab(page, "Alerts")).to_be_visible()
