import gzip
import hashlib
import re
import signal

from playwright.sync_api import expect

from linsang.sample.network import Network

from .console import (
    SERVER_AWAY,
    analyse,
    button,
    detail,
    drop_file,
    go_to,
    pick_file,
    rows,
    section,
    tab,
)

FULL_SPEED = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}


def slow_uploads(page, rate):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", FULL_SPEED | {"uploadThroughput": rate})
    return devtools


def stored(server):
    return [item["name"] for item in server.client().get("/investigations").json()["items"]]


def test_one_click_on_the_sample_leads_to_alerts_and_their_evidence(page):
    button(page, "Analyse the sample").click()
    expect(tab(page, "Alerts")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_role("figure")).to_contain_text("High")
    expect(section(page, "Top rules")).to_contain_text("LINSANG")

    rows(page).filter(has_text="Log4j").first.click()
    alert = detail(page)
    expect(section(alert, "Rule")).to_contain_text('content:"${jndi:"')
    expect(section(alert, "ATT&CK")).to_contain_text("T1190")
    expect(section(alert, "HTTP")).to_contain_text("${jndi:ldap://")
    expect(section(alert, "Payload")).to_contain_text("User-Agent: ${jndi:ldap://")
    alert.get_by_text("Hex", exact=True).click()
    expect(section(alert, "Payload")).to_contain_text("47 45 54 20")

    tab(alert, "JSON").click()
    expect(alert).to_contain_text('"event_type": "alert"')
    tab(alert, "Same flow").click()
    alert.get_by_role("listitem").filter(has_text="GET ").click()
    expect(alert.get_by_role("heading", level=2)).to_contain_text("GET ")


def test_a_dropped_capture_shows_its_facts_and_records(page, network):
    network.fetch(0, "10.0.0.5", "shop.example/basket")
    network.talk_tls(60, "10.0.0.5", "shop.example", sent=100, received=100)
    capture = gzip.compress(network.capture.to_pcap())
    drop_file(page, "Drop to analyse", "café 08:00.pcap.gz", capture)

    expect(page.get_by_role("heading", level=1)).to_have_text("café 08:00.pcap.gz")
    expect(page.get_by_role("heading", name="No alerts")).to_be_visible()
    expect(page.get_by_label("Facts")).to_contain_text("2019-05-15 08:00:00 – 08:01:00 UTC")  # noqa: RUF001
    expect(button(page, "Copy HOME_NET")).to_contain_text("10.0.0.0/8")
    button(page, "Copy SHA-256").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == hashlib.sha256(capture).hexdigest()

    for title, shown in {"HTTP": "/basket", "DNS": "192.0.2.10", "TLS": "CN=shop.example"}.items():
        tab(page, title).click()
        expect(page.get_by_role("grid", name=title)).to_contain_text(shown)


def test_a_capture_that_is_cut_short_is_shown_with_a_warning(page, network):
    network.fetch(0, "10.0.0.5", "shop.example/")
    pick_file(page, "Upload a capture", "cut.pcap", network.capture.to_pcap()[:-9])
    expect(tab(page, "HTTP")).to_have_text("HTTP 1")
    go_to(page, "Investigations")
    expect(page.get_by_role("row", name="cut.pcap")).to_contain_text("1 warning")


def test_a_file_that_is_no_capture_says_why_and_the_next_one_works(page, network):
    pick_file(page, "Upload a capture", "notes.pcap", b"Remember the milk.\n")
    expect(page.get_by_role("alert")).to_contain_text("it seems to be text")
    go_to(page, "Investigations")
    expect(page.get_by_role("row", name="notes.pcap")).to_contain_text("not a packet capture")

    network.fetch(0, "10.0.0.5", "shop.example/")
    analyse(page, network)
    expect(tab(page, "HTTP")).to_have_text("HTTP 1")


def test_an_upload_shows_progress_on_every_page_and_can_be_cancelled(page, server, network):
    slow_uploads(page, 20_000)
    network.fetch(0, "10.0.0.5", "shop.example/", body=bytes(2_000_000))
    pick_file(page, "Upload a capture", "large.pcap", network.capture.to_pcap())
    progress = page.get_by_role("progressbar", name="Uploading")
    expect(progress).not_to_have_attribute("aria-valuenow", "0")

    go_to(page, "Rules")
    page.get_by_role("link", name="Uploading").click()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        button(page, "Cancel the upload").click()
    expect(page.get_by_text("large.pcap")).to_be_hidden()
    assert stored(server) == []
    assert list((server.data_dir / "uploads").iterdir()) == []


def test_an_upload_goes_on_after_a_reload_and_a_restart(page, server, network, tmp_path, provoked):
    def choose(label):
        with page.expect_file_chooser() as chooser:
            button(page, label).click()
        chooser.value.set_files(path)

    provoked.update({SERVER_AWAY, "409"})
    network.fetch(0, "10.0.0.5", "shop.example/", body=bytes(3_000_000))
    path = tmp_path / "large.pcap"
    path.write_bytes(network.capture.to_pcap())
    devtools = slow_uploads(page, 200_000)
    choose("Upload a capture")
    expect(page.get_by_role("row", name="large.pcap")).to_contain_text(re.compile(r"\d\d%"))
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.get_by_role("row", name="large.pcap")).to_contain_text("Paused")

    with page.expect_request(re.compile(r"offset=[1-9]")):
        choose("Resume")
    server.stop(signal.SIGKILL)
    devtools.send("Network.emulateNetworkConditions", FULL_SPEED)
    server.start()
    expect(tab(page, "HTTP")).to_have_text("HTTP 1")
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    expect(button(page, "Copy SHA-256")).to_contain_text(digest[:12])
    assert stored(server) == ["large.pcap"]


def test_files_from_another_site_lead_to_a_home_net_a_difference_and_a_report(page, server):
    rule = 'alert http $HOME_NET any -> any any (msg:"<b>Out</b>"; http.uri; content:"/x"; sid:7;)'
    assert server.client().post("/rules", json={"text": rule}).is_success
    files = []
    for hour in (1, 0):
        site = Network(1_557_907_200 + hour * 3600, "198.51.100.53", {"a.example": "192.0.2.10"})
        site.fetch(0, "198.51.100.5", "a.example/x")
        files.append({"name": f"{hour}.pcap", "mimeType": "a/b", "buffer": site.capture.to_pcap()})
    with page.expect_file_chooser() as chooser:
        button(page, "Upload a capture").click()
    chooser.value.set_files(files)
    expect(page.get_by_role("heading", level=1)).to_have_text("1.pcap and 1 more")
    expect(tab(page, "Alerts")).to_have_text("Alerts 0")

    button(page, "Analyse again with it").click()
    expect(page.get_by_text("it has gained 2 alerts")).to_be_visible()
    expect(tab(page, "Alerts")).to_have_text("Alerts 2")
    expect(button(page, "Copy HOME_NET")).to_have_text("[198.51.100.0/24]")
    button(page, "Show the rule").click()
    cells = page.get_by_role("dialog").get_by_role("cell")
    expect(cells).to_have_text(["Low", "<b>Out</b>", "7", "0", "2"])
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Report").click()
    page.emulate_media(media="print")
    expect(page.get_by_role("navigation")).to_be_hidden()
    expect(section(page, "Alerts")).to_contain_text("<b>Out</b>")
    expect(page.get_by_role("table", name="HTTP hosts")).to_contain_text("a.example")
    for file in files:
        expect(page.get_by_role("article")).to_contain_text(
            hashlib.sha256(file["buffer"]).hexdigest()
        )


def test_deleting_can_be_undone_until_the_offer_is_gone(page, server, network):
    network.fetch(0, "10.0.0.5", "shop.example/")
    analyse(page, network, "evidence.pcap")
    listed = page.get_by_role("link", name="evidence.pcap")

    button(page, "Delete").click()
    expect(page).to_have_url("/investigations")
    expect(listed).to_be_hidden()
    button(page, "Undo").click()
    expect(listed).to_be_visible()
    expect(button(page, "Undo")).to_be_hidden()
    assert stored(server) == ["evidence.pcap"]

    button(page, "Delete").click()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        button(page, "Dismiss").click()
    assert stored(server) == []


def test_signing_out_carries_out_a_deletion_that_was_waiting(page, server, admin):
    pick_file(page, "Upload a capture", "empty.pcap", b"")
    expect(page.get_by_role("alert")).to_contain_text("empty")
    button(page, "Delete").click()
    button(page, admin["username"]).click()
    page.get_by_role("menuitem", name="Sign out").click()
    expect(page).to_have_url("/sign-in")
    assert stored(server) == []
