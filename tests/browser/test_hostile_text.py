"""What an attacker writes into traffic, a rule or a file name stays text."""

import re

import pytest
from playwright.sync_api import expect

from .console import analyse, button, detail, expect_total, go_to, rows, section, tab

MARKUP = "<img src=x onerror=alert(1)><b id=planted>bold</b>"


@pytest.fixture(scope="module")
def server(shared_appliance):
    return shared_appliance


def expect_only_text(page, scope):
    expect(scope).to_contain_text(MARKUP)
    expect(page.locator("#planted, img[src=x]")).to_have_count(0)


def test_markup_is_shown_as_text_and_only_web_addresses_are_links(page, server, network):
    rule = (
        f'alert http any any -> any any (msg:"{MARKUP}"; http.user_agent; content:"<img"; '
        "reference:url,example.com/advisory; reference:url,javascript:alert(1); sid:1000001;)"
    )
    server.client().post("/rules", json={"text": rule}).raise_for_status()
    network.fetch(0, "10.0.0.5", "shop.example/", agent=MARKUP)
    analyse(page, network, "<i id=planted>.pcap")
    expect(page.get_by_role("heading", level=1)).to_have_text("<i id=planted>.pcap")
    expect_only_text(page, section(page, "Top rules"))
    expect_only_text(page, rows(page).first)

    rows(page).first.click()
    for title in ("Rule", "Payload", "HTTP"):
        expect_only_text(page, section(detail(page), title))
    references = section(detail(page), "References")
    expect(references).to_contain_text("javascript:alert(1)")
    expect(references.get_by_role("link")).to_have_attribute(
        "href", re.compile(r"^https?://example\.com/advisory$")
    )
    for title in ("Same flow", "JSON"):
        tab(page, title).click()
        expect_only_text(page, detail(page))

    go_to(page, "Rules")
    rows(page).filter(has_text="1000001").click()
    expect_only_text(page, detail(page))


@pytest.mark.parametrize("agent", ['a" OR http.url:* OR "\\', "*", "(NOT) “x” \\\\ ?"])
def test_a_clicked_value_stays_one_value_in_the_query(page, network, agent):
    network.fetch(0, "10.0.0.5", "shop.example/odd", agent=agent)
    network.fetch(1, "10.0.0.5", "shop.example/plain")
    network.fetch(2, "10.0.0.5", "shop.example/plain")
    analyse(page, network)
    tab(page, "HTTP").click()
    agents = section(page, "Top user agents").get_by_role("listitem")

    for choice, matches in (("Filter for this", 1), ("Exclude this", 2)):
        expect(agents).to_have_count(2)
        agents.last.get_by_role("button").click()
        page.get_by_role("menuitem", name=choice).click()
        expect_total(page, matches)
        button(page, "Clear").click()
        expect_total(page, 3)
