import io
import tarfile

from playwright.sync_api import expect

from .console import (
    analyse,
    button,
    detail,
    drop_file,
    expect_total,
    go_to,
    pick_file,
    rows,
    search,
    tab,
)

BASKET = (
    'alert http any any -> any any (msg:"Basket seen"; http.uri; content:"/basket"; sid:1000001;)'
)


def test_a_faulty_rule_is_marked_and_once_mended_it_fires(page, network):
    network.fetch(0, "10.0.0.5", "shop.example/basket")
    analyse(page, network)
    expect(tab(page, "Alerts")).to_have_text("Alerts 0")

    go_to(page, "Rules")
    page.get_by_role("link", name="Add rules").click()
    faulty = BASKET.replace("content", "contnet")
    page.get_by_label("Rules to add").fill(f"# Mine\n{faulty}")
    fault = page.get_by_role("list", name="Refused rules").get_by_role("button")
    expect(fault).to_contain_text(f"Line 2, column {faulty.index('contnet') + 1}")
    expect(page.locator(".cm-lintRange-error")).to_have_text("contnet")
    expect(button(page, "Save rules")).to_be_disabled()

    fault.click()
    page.keyboard.type("content")
    expect(page.get_by_text("The engine finds no fault.")).to_be_visible()
    expect(page.locator(".cm-lintRange-error")).to_have_count(0)
    page.keyboard.press("ControlOrMeta+Enter")
    expect(page.get_by_text("Rules saved: 1 added")).to_be_visible()
    expect(rows(page)).to_contain_text(["Basket seen"])

    go_to(page, "Investigations")
    page.get_by_role("link", name="traffic.pcap").click()
    expect(page.get_by_role("heading", name="No alerts")).to_be_visible()
    button(page, "Analyse again").click()
    expect(tab(page, "Alerts")).to_have_text("Alerts 1")
    expect(rows(page)).to_contain_text(["Basket seen"])


def test_an_archive_is_imported_with_its_refused_rules_listed(page):
    lines = [
        f'alert tcp any any -> any {n} (msg:"Feed port {n}"; dsize:>9; sid:{2_000_000 + n};)'
        for n in range(1, 451)
    ]
    lines.insert(2, "alert tcp any any -> any any (nonsense:1; sid:3000000;)")
    text, archive = "\n".join(lines).encode(), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo("rules/feed.rules")
        member.size = len(text)
        tar.addfile(member, io.BytesIO(text))

    go_to(page, "Rules")
    drop_file(page, "Drop to import rules", "feed.tar.gz", archive.getvalue())
    expect(page.get_by_text("450 added, 1 refused")).to_be_visible()
    refused = page.get_by_role("list", name="Refused rules")
    expect(refused).to_contain_text("rules/feed.rules:3:")
    expect(refused).to_contain_text("nonsense")

    search(page, "feed port")
    expect_total(page, 450)
    page.get_by_role("grid").press("End")
    expect(page.get_by_text("400 of 450 rows")).to_be_visible()
    search(page, "2000449")
    expect(rows(page)).to_contain_text(["Feed port 449"])
    expect_total(page, 1)


def test_a_file_without_rules_imports_nothing_and_says_so(page, provoked):
    provoked.add("422")
    go_to(page, "Rules")
    pick_file(page, "Import a file", "error.rules", b"<html><body>Not found</body></html>\n")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was imported from error.rules")


def test_a_local_rule_can_be_deleted_brought_back_and_edited(page, server):
    api = server.client()
    api.post("/rules", json={"text": BASKET}).raise_for_status()
    page.goto("/rules?origin=starter")
    rows(page).first.click()
    expect(button(detail(page), "Edit")).to_be_visible()
    expect(button(detail(page), "Delete")).to_be_hidden()

    page.goto("/rules?origin=local&rule=1:1000001")
    button(detail(page), "Delete").click()
    expect(page.get_by_role("heading", name="No local rules")).to_be_visible()
    assert api.get("/rules/1000001").status_code == 404

    button(page, "Undo").click()
    rows(page).first.click()
    button(detail(page), "Edit").click()
    expect(page.get_by_label("Rules to add")).to_have_text(BASKET)
    page.get_by_label("Rules to add").fill(BASKET.replace("seen", "opened"))
    button(page, "Save rules").click()
    expect(page.get_by_text("Rules saved: 1 replaced")).to_be_visible()
    expect(rows(page)).to_contain_text(["Basket opened"])
