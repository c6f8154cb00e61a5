"""What is written about the API and the command line keeps up with them."""

import json
import re
from pathlib import Path

import typer

from linsang import cli
from linsang.app import PREFIX, create_app

CHECKOUT = Path(__file__).parents[2]


def test_the_committed_openapi_document_is_current():
    committed = json.loads((CHECKOUT / "api/openapi.json").read_text())
    assert committed == create_app().openapi(), "run `make openapi`"


def test_the_manual_lists_exactly_the_routes_that_exist():
    routes = {
        f"{method.upper()} {path.removeprefix(PREFIX)}"
        for path, methods in create_app().openapi()["paths"].items()
        for method in methods
    }
    assert set(re.findall(r"^\| `([A-Z]+ /[^`]*)`", manual(), re.MULTILINE)) == routes


def test_the_manual_lists_every_flag_of_every_command():
    commands = typer.main.get_command(cli.app).commands.values()
    flags = {p.opts[0] for c in commands for p in c.params if p.opts[0].startswith("--")}
    listed = set(re.findall(r"^\| `(--[a-z-]+)`", manual(without="engine"), re.MULTILINE))
    assert listed == flags


def manual(without=None):
    return "".join(page.read_text() for page in CHECKOUT.glob("docs/*.md") if page.stem != without)
