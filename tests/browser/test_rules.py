"""The Rules section: browsing, tuning, sources, variables and deploys."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from ..publisher import (
    FEED,
    TUNING,
    UPDATED_FEED,
    actions,
    archive,
    publishing,
    rule,
    suricata_update,
)
from .console import (
    button,
    detail,
    downloaded,
    drop_file,
    expect_total,
    go_to,
    link,
    open_row,
    pick_file,
    rows,
    search,
    section,
    tab,
)


@pytest.fixture
def server(shared_appliance):
    yield shared_appliance
    api = shared_appliance.client()
    for feed in api.get("/feeds").json()["items"]:
        api.delete(f"/feeds/{feed['id']}").raise_for_status()
    api.post("/rulesets/1/rollback").raise_for_status()


def choose(page, label, option):
    page.get_by_label(label, exact=True).and_(page.locator("input")).click()
    page.get_by_role("option", name=option).click()


def upload(server, files):
    sent = server.client().post("/feeds/upload", files={"file": ("Acme", archive(files))})
    sent.raise_for_status()


def test_the_move_from_suricata_update_and_a_feeds_update(page, provoked, tmp_path):
    with publishing() as publisher:
        publisher.files["/acme.tar.gz"] = archive(FEED)
        go_to(page, "Rules")
        go_to(page, "Sources")
        button(page, "Add a URL").click()
        page.get_by_label("Name").fill("Acme")
        page.get_by_role("textbox", name="URL").fill(f"{publisher.url}/acme.tar.gz")
        button(page.get_by_role("dialog"), "Add").click()
        source = page.get_by_role("table", name="Sources").get_by_role("row", name="Acme")
        expect(source).to_contain_text("13 of 14 running")

        go_to(page, "Tuning")
        with page.expect_file_chooser() as chooser:
            button(page, "Import files").click()
        chooser.value.set_files(
            [
                {"name": name, "mimeType": "text/plain", "buffer": text.encode("utf-16")}
                for name, text in TUNING.items()
            ]
        )
        page.get_by_role("status").get_by_role("link", name="ruleset").click()
        _, ours = downloaded(page, link(page, "Download"))
        assert actions(ours.decode()) == actions(suricata_update(tmp_path, archive(FEED), TUNING))

        publisher.files["/acme.tar.gz"] = archive(UPDATED_FEED)
        go_to(page, "Sources")
        button(source, "Update").click()
        outcome = page.get_by_role("status").filter(has_text="Updated Acme")
        expect(outcome).to_contain_text("2 added, 1 changed, 1 removed, 3 rejected")
        outcome.get_by_role("link").click()
        expect(section(page, "Ruleset")).to_contain_text("before + 2 added \u2212 1 removed")
        for kind, words in {
            "Added": "Listed host",
            "Changed": "from rev 1 to 2",
            "Removed": "No longer in Acme",
            "Rejected": "also at line 1 of rules/acme-new.rules",
        }.items():
            tab(page, kind).click()
            expect(page.get_by_role("list", name=f"were {kind}")).to_contain_text(words)
        expect(page.get_by_text("rules/acme-malware.rules:7:")).to_contain_text("telepathy")

        page.goto("/rules?sid=102")
        expect(section(detail(page), "Why")).to_contain_text("Set to drop by line 1 of drop.conf")
        page.goto("/rules?sid=201")
        expect(section(detail(page), "Why")).to_contain_text("104 needs its flowbit acme.1")
        link(detail(page), "group:acme-info.rules").click()
        expect(open_row(page)).to_contain_text("group:acme-info.rules")

        provoked.add("502")
        go_to(page, "Sources")
        for broken, words in ((b"<html>Oops</html>", "web page"), (archive({}), "holds no file")):
            publisher.files["/acme.tar.gz"] = broken
            button(source, "Update").click()
            expect(page.get_by_role("alert")).to_contain_text(words)
            expect(source).to_contain_text("Stale")
            expect(source).to_contain_text("11 of 18 running")


def test_rules_are_filtered_tuned_and_rolled_back(page, server):
    upload(server, FEED)
    go_to(page, "Rules")
    choose(page, "Category", "acme-scan")
    expect_total(page, 5)
    choose(page, "Metadata", "deployment Perimeter")
    expect_total(page, 1)
    button(page, "Reset").click()
    search(page, '"acme info"')
    expect_total(page, 3)

    button(page, "Tune all that match").click()
    page.get_by_role("menuitem", name="Disable").click()
    page.get_by_label("Reason").fill("<b>Too chatty</b>")
    button(page, "Deploy").click()
    expect(rows(page)).to_contain_text(["Silent", "Disabled", "Disabled"])
    rows(page).nth(1).click()
    expect(section(detail(page), "Why")).to_contain_text("<b>Too chatty</b>")
    button(detail(page), "Enable").click()
    expect(open_row(page)).to_contain_text("Enabled")
    button(page.get_by_role("alert").filter(has_text="Enabled: rule 202"), "Undo").click()
    expect(open_row(page)).to_contain_text("Disabled")

    page.goto("/rules?sid=302")
    button(detail(page), "Tune").click()
    page.get_by_role("menuitem", name="Modify").click()
    page.get_by_label("Find").fill("any any")
    page.get_by_label("Replace with").fill("!10.0.0.9 any")
    button(page, "Deploy").click()
    expect(section(detail(page), "Before tuning")).to_contain_text("any any")

    go_to(page, "Tuning")
    expect(page.get_by_role("row", name="Too chatty")).to_contain_text("3 rules now")
    _, exported = downloaded(page, link(page, "Export"))
    assert b"1:203\n" in zipfile.ZipFile(io.BytesIO(exported)).read("disable.conf")

    go_to(page, "Deploys")
    expect(page.locator("ins")).to_contain_text(["!10.0.0.9"])
    page.get_by_role("button", name="Roll back to").click()
    expect(section(page, "Ruleset")).to_contain_text("Rolled back to ruleset")
    assert "10.0.0.9" not in server.client().get("/rules/302").json()["text"]


def test_a_tuning_file_and_a_variable_are_edited_and_faults_are_shown(page, server, provoked):
    upload(server, FEED)
    page.goto("/rules/tuning?file=disable.conf")
    button(page, "Edit").click()
    page.get_by_role("textbox", name="disable.conf").fill("group:acme-scan\n424242\nre:(")
    button(page, "Deploy").click()
    expect(rows(page)).to_contain_text(["5 rules", "no rule", "no regular expression"])

    provoked.add("422")
    go_to(page, "Variables")
    page.get_by_label("HOME_NET").fill("192.0.2.0/33")
    button(page, "Deploy").click()
    expect(page.get_by_role("alert")).to_contain_text("HOME_NET")
    page.get_by_label("HOME_NET").fill("192.0.2.0/24, 2001:db8::/32")
    button(page, "Deploy").click()
    expect(page.get_by_label("HOME_NET")).to_have_value("[192.0.2.0/24,2001:db8::/32]")

    page.goto("/rules/variables?sensor=edge")
    page.get_by_label("HTTP_PORTS").fill("8080")
    button(page, "Deploy").click()
    expect(page.get_by_text("Changed HTTP_PORTS")).to_be_visible()
    assert server.client().get("/variables").json()["sensors"] == {"edge": {"HTTP_PORTS": "8080"}}


def test_a_dropped_archive_becomes_a_source_and_a_web_page_does_not(page, provoked):
    lines = [rule(sid, f"Feed rule {sid}") for sid in range(1, 451)] + [rule(999, options="nope;")]
    go_to(page, "Rules")
    drop_file(page, "Drop to import rules", "feed.tar.gz", archive({"rules/feed.rules": lines}))
    expect(page.get_by_text("450 added, 1 rejected")).to_be_visible()
    search(page, '"feed rule"')
    expect_total(page, 450)
    page.get_by_role("grid").press("End")
    expect(page.get_by_text("400 of 450 rows")).to_be_visible()

    provoked.add("422")
    pick_file(page, "Import a file", "error.rules", b"<html><body>Not found</body></html>\n")
    expect(page.get_by_role("alert")).to_contain_text("from error.rules. It is a web page")


def test_a_local_rule_can_be_deleted_and_brought_back(page, server):
    api = server.client()
    api.post("/rules", json={"text": rule(1, "Ours")}).raise_for_status()
    page.goto("/rules?origin=starter")
    rows(page).first.click()
    expect(button(detail(page), "Disable")).to_be_visible()
    expect(button(detail(page), "Delete")).to_be_hidden()

    page.goto("/rules?source=local&sid=1")
    button(detail(page), "Delete").click()
    expect(page.get_by_role("heading", name="No rules match")).to_be_visible()
    assert api.get("/rules/1").status_code == 404
    button(page, "Undo").click()
    expect(rows(page)).to_contain_text(["Ours"])
