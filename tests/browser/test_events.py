"""Exploring the sample's events. These tests change nothing, and share one server."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from .console import (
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


@pytest.fixture(scope="module")
def server(shared_appliance):
    return shared_appliance


@pytest.fixture(scope="module")
def sample(server):
    return server.client().post("/investigations/sample").json()["id"]


@pytest.fixture(autouse=True)
def _on_the_sample(page, sample):
    page.goto(f"/investigations/{sample}")
    expect(rows(page).first).to_be_visible()


@pytest.fixture
def count(server, sample):
    """How many events the API finds. Never none, which would prove little."""

    def count(q, **times):
        answer = server.client().get("/events", params={"investigation": sample, "q": q} | times)
        assert answer.json()["total"] > 0
        return answer.json()["total"]

    return count


def view(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def test_a_search_is_counted_on_every_tab(page, count):
    either = "dest_port:80 OR dest_port:53"
    page.keyboard.press("/")
    page.keyboard.type(either)
    page.keyboard.press("Enter")
    expect_total(page, count(f"({either}) event_type:alert"))
    expect(tab(page, "DNS")).to_have_text(f"DNS {count(f'({either}) event_type:dns'):,}")
    expect(tab(page, "TLS")).to_have_text("TLS 0")

    tab(page, "TLS").click()
    expect(page.get_by_role("heading", name="No TLS records match")).to_be_visible()
    button(page, "Clear the search").click()
    expect_total(page, count("event_type:tls"))


def test_a_faulty_query_has_its_word_marked(page, provoked):
    provoked.add("400")
    search(page, "dest_port:80 src_pi:10.0.0.1")
    expect(page.get_by_role("alert")).to_contain_text('Did you mean "src_ip"?')
    expect(page.get_by_role("alert").locator("mark")).to_have_text("src_pi")
    button(page, "Clear").click()
    expect(rows(page).first).to_be_visible()


def test_every_example_in_the_help_is_a_valid_query(page, server, sample):
    button(page, "Search help").click()
    examples = page.get_by_role("dialog").locator("dl").first.locator("dt")
    expect(examples.first).to_be_visible()
    for q in examples.all_inner_texts():
        answer = server.client().get("/events", params={"investigation": sample, "q": q})
        assert answer.status_code == 200, answer.text


def test_a_value_can_be_filtered_for_excluded_and_copied(page, count):
    top = section(page, "Top sources").get_by_role("listitem").get_by_role("button").first
    address = top.inner_text()
    top.click()
    page.get_by_role("menuitem", name="Copy").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == address

    top.click()
    page.get_by_role("menuitem", name="Exclude this").click()
    expect_total(page, count("event_type:alert") - count(f"event_type:alert src_ip:{address}"))

    button(rows(page), "High").first.click(button="right")
    page.get_by_role("menuitem", name="Filter for this").click()
    expect(search_field(page)).to_have_value(f"-src_ip:{address} alert.severity:1")
    expect_total(page, count(f"event_type:alert NOT src_ip:{address} alert.severity:1"))


def test_dragging_across_the_chart_zooms_in(page, count):
    chart = page.get_by_role("img", name="Events over time")
    expect(chart.locator("canvas")).to_be_visible()
    box = chart.bounding_box()
    height = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] * 0.3, height)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.6, height, steps=5)
    page.mouse.up()

    expect(page).to_have_url(re.compile("from=.*to="))
    start, end = view(page)["from"], view(page)["to"]
    zoomed = count(f'event_type:alert timestamp:["{start}" TO "{end}"}}')
    assert zoomed < count("event_type:alert")
    expect_total(page, zoomed)

    page.get_by_title("Show the whole time span").click()
    expect_total(page, count("event_type:alert"))


def test_the_keyboard_walks_the_table_through_all_its_pages(page, count):
    for key in "jjjk":
        page.keyboard.press(key)
    expect(open_row(page)).to_have_attribute("aria-rowindex", "3")
    expect(detail(page)).to_be_visible()
    page.keyboard.press("Escape")
    expect(detail(page)).to_be_hidden()

    tab(page, "DNS").click()
    total = count("event_type:dns")
    assert total > 400
    for loaded in range(200, total, 200):
        expect(page.get_by_text(f"{loaded:,} of {total:,} rows")).to_be_visible()
        page.get_by_role("grid").press("End")
    expect(page.get_by_text(f"{total:,} rows", exact=True)).to_be_visible()
    page.get_by_role("grid").press("End")
    expect(open_row(page)).to_have_attribute("aria-rowindex", str(total + 1))
    expect(open_row(page)).to_be_in_viewport()
    assert rows(page).count() < 100

    # The open event is now far beyond the first page, and must be fetched on its own.
    heading = detail(page).get_by_role("heading", level=2)
    before = heading.inner_text()
    page.reload()
    expect(heading).to_have_text(before)


@pytest.mark.parametrize("quick", [False, True])
def test_escape_closes_the_menu_before_the_detail(page, quick):
    rows(page).first.click()
    opener = detail(page).get_by_role("heading", level=2).get_by_role("button")
    opener.press("Enter")
    expect(page.get_by_role("menu").locator(":focus")).to_have_count(1)
    if quick:  # As when the key comes before the menu has taken the focus.
        opener.focus()
    page.keyboard.press("Escape")
    expect(page.get_by_role("menu")).to_be_hidden()
    expect(detail(page)).to_be_visible()
    page.keyboard.press("Escape")
    expect(detail(page)).to_be_hidden()


def test_reload_and_back_keep_the_view(page, count):
    search(page, "443")
    tab(page, "TLS").click()
    button(page, "Time (UTC)").click()
    expect(page.get_by_role("grid", name="TLS")).to_have_attribute("aria-busy", "false")
    rows(page).nth(2).click()
    page.keyboard.press("j")
    expect(open_row(page)).to_have_attribute("aria-rowindex", "5")
    chosen = open_row(page).get_by_role("gridcell").first.inner_text()

    page.reload()
    expect(search_field(page)).to_have_value("443")
    expect(page.get_by_role("columnheader").first).to_have_attribute("aria-sort", "descending")
    expect(open_row(page)).to_contain_text(chosen)
    expect(detail(page)).to_contain_text(f"{chosen} UTC")

    # Moving from row to row left nothing in the history.
    page.go_back()
    expect(detail(page)).to_be_hidden()
    page.go_back()
    page.go_back()
    expect(tab(page, "Alerts")).to_have_attribute("aria-selected", "true")
    page.go_back()
    expect(search_field(page)).to_have_value("")
    expect_total(page, count("event_type:alert"))


def test_table_and_detail_both_fit_a_small_window(page):
    page.set_viewport_size({"width": 1024, "height": 768})
    for title in ("Alerts", "HTTP", "DNS", "TLS", "Files", "Flows", "All events"):
        tab(page, title).click()
        table = page.get_by_role("grid", name=title)
        rows(page).first.click()
        expect(detail(page)).to_be_in_viewport(ratio=1)
        expect(table.get_by_role("columnheader").last).to_be_in_viewport(ratio=0.99)
