"""Clearing the morning's queue, and hunting in live data. The tests share one server."""

import csv
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from linsang.client import Client

from ..end_to_end.live import SCANNER, START, alert, arrive_embedded, morning
from .console import (
    SERVER_AWAY,
    button,
    detail,
    expect_total,
    open_row,
    rows,
    search,
    search_field,
    section,
    tab,
)

VIEWER = {"username": "vera", "password": "only ever looking"}


@pytest.fixture(scope="module")
def server(shared_appliance):
    minute = {"run": "a", "minute": START // 60 * 60, "packets_dropped": {"ring": 7}}
    loss = alert(0, event_type="stats", host="edge", stats={"linsang": {"ledger": [minute]}})
    arrive_embedded(shared_appliance, [*morning(), loss])
    return shared_appliance


@pytest.fixture
def api(server, page):
    with closing(Client(server.url, server.token())) as api:
        yield api
        for action in list(api.triage_actions()):
            api.undo(action)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_toast(page, text):
    expect(page.get_by_text(text, exact=True)).to_be_visible()


def test_the_queue_is_cleared_by_keyboard_and_undone(page, api):
    page.goto("/alerts")
    expect(page.get_by_role("toolbar")).to_contain_text("10,000 alerts in 11 groups")
    expect(rows(page).nth(1)).to_contain_text(re.compile(f"Low9,500Port scan{SCANNER}"))
    press(page, "j")
    expect(open_row(page)).to_contain_text("Trojan check-in")
    press(page, "e")
    expect_toast(page, "Archived 50 alerts.")
    expect(open_row(page)).to_contain_text(SCANNER)
    expect_total(page, 10)

    press(page, "x", "j")
    expect(open_row(page)).to_contain_text("198.51.100.")
    press(page, "x", "e")
    expect_toast(page, "Archived 9,550 alerts in 2 groups.")
    expect_total(page, 8)
    press(page, "z", "z")
    expect_total(page, 11)
    assert list(api.triage_actions()) == []


def test_an_escalation_is_seen_by_a_viewer_who_cannot_change_it(page, api):
    page.goto("/alerts?q=trojan")
    expect_total(page, 1)
    press(page, "j")
    expect(detail(page)).to_be_visible()
    press(page, "s")
    page.get_by_role("dialog").get_by_role("textbox").fill("<b>Calls</b> a new host")
    press(page, "Enter")
    expect_toast(page, "Escalated 50 alerts.")
    [action] = api.triage_actions()

    api.request("POST", "/users", json=VIEWER | {"role": "viewer"})
    assert page.request.post("/api/v1/session", data=VIEWER).ok
    page.goto("/alerts")
    tab(page, "Escalated").click()
    rows(page).filter(has_text="Trojan").click()
    history = section(detail(page), "History")
    expect(history).to_contain_text("admin escalated it<b>Calls</b> a new host")
    expect(history).to_contain_text(f"{action.time:%Y-%m-%d %H:%M:%S} UTC")
    expect(button(page, "Resolve")).to_have_count(0)
    press(page, "e", "u", "1")
    expect_total(page, 10)
    assert list(api.triage_actions()) == [action]


def test_an_alert_shows_its_rule_what_matched_and_its_flow(page, api):
    case = api.wait(api.request("POST", "/investigations/sample")["id"])
    page.goto(f"/alerts?investigation={case.id}&q=traversal")
    expect_total(page, 1)
    press(page, "j")
    expect(section(detail(page), "Rule")).to_contain_text("sid:9000002;")
    for title in ("What matched", "Payload"):
        expect(section(detail(page), title).locator("mark")).to_have_text("../../")
    technique = section(detail(page), "ATT&CK").get_by_role("link")
    expect(technique).to_have_attribute("href", "https://attack.mitre.org/techniques/T1190/")
    tab(detail(page), "Same flow").click()
    expect(detail(page).get_by_role("listitem").filter(has_text="GET ")).to_be_visible()
    page.get_by_role("link", name="Open the flow").click()
    expect(page).to_have_url(re.compile(rf"/flows/\d+\?investigation={case.id}"))


def test_a_search_is_completed_grouped_and_warned_of_loss(page):
    page.goto("/search")
    expect(page.get_by_text("This period is incomplete.")).to_be_visible()
    press(page, "/")
    page.keyboard.type("src_i")
    expect(page.get_by_role("option").first).to_contain_text("src_ip")
    press(page, "Tab")
    page.keyboard.type("203")
    expect(page.get_by_role("option")).to_have_text([f"{SCANNER}9,502 events"])
    press(page, "ArrowDown", "Enter")
    expect(search_field(page)).to_have_value(f"src_ip:{SCANNER} ")
    press(page, "Enter")
    expect_total(page, 9502)

    search(page, "event_type:alert | groupby src_ip")
    expect(rows(page).first).to_contain_text(f"9,501{SCANNER}")
    button(rows(page), SCANNER).click()
    page.get_by_role("menuitem", name="Open the host").click()
    expect(page).to_have_url(re.compile(f"/hosts/{SCANNER}"))


def test_a_search_is_saved_with_its_columns_and_exported(page):
    page.goto("/search?q=sid:2002")
    button(page, "Choose columns").click()
    page.get_by_placeholder("Add a field").fill("alert.signature_id")
    page.get_by_role("option", name="alert.signature_id").click()
    headers = ["Time (UTC)", "alert.signature_id"]
    expect(page.get_by_role("columnheader")).to_have_text(headers)
    button(page, "Saved").click()
    page.get_by_role("menuitem", name="Save this search").click()
    page.get_by_label("Name").fill("Trojans")
    button(page, "Save").click()
    expect(page.get_by_role("dialog", name="Save this search")).to_be_hidden()

    page.goto("/search")
    button(page, "Saved").click()
    page.get_by_role("menuitem", name="Trojans").click()
    expect_total(page, 50)
    expect(page.get_by_role("columnheader")).to_have_text(headers)
    button(page, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="CSV").click()
    header, *lines = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert header == ["timestamp", "alert.signature_id"]
    assert [sid for _, sid in lines] == ["2002"] * 50


def test_all_that_match_are_archived_and_a_later_alert_comes_by_itself(page, api, server, provoked):
    page.goto("/alerts?q=scan")
    expect_total(page, 10)
    press(page, "a")
    expect(page.get_by_role("toolbar")).to_contain_text("Selected: all 9,950 alerts in 10 groups")
    press(page, "e")
    expect(page.get_by_role("heading", name="No alerts match")).to_be_visible()

    provoked.add(SERVER_AWAY)
    arrive_embedded(server, [alert(100)])
    expect(page.get_by_role("toolbar")).to_contain_text("1 alert in 1 group")
    press(page, "z")
    expect(page.get_by_role("toolbar")).to_contain_text("9,951 alerts in 10 groups")
