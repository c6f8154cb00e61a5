"""What is written about the API and the command line keeps up with them."""

import json
import re
from pathlib import Path

import pytest
import typer

from linsang import cli
from linsang.app import PREFIX, create_app

CHECKOUT = Path(__file__).parents[2]


def test_the_committed_openapi_document_is_current():
    committed = json.loads((CHECKOUT / "api/openapi.json").read_text())
    assert committed == create_app({}).openapi(), "run `make openapi`"


def test_the_manual_lists_exactly_the_routes_that_exist():
    routes = {
        f"{method.upper()} {path.removeprefix(PREFIX)}"
        for path, methods in create_app({}).openapi()["paths"].items()
        for method in methods
    }
    manual = (CHECKOUT / "docs/api.md").read_text()
    assert set(re.findall(r"^\| `([A-Z]+ /[^`]*)`", manual, re.MULTILINE)) == routes


@pytest.mark.parametrize(
    ("name", "pages"),
    [("serve", ["running", "pipeline"]), ("index", ["pipeline"]), ("replay", ["pipeline"])],
)
def test_the_manual_lists_exactly_the_flags_of_a_command(name, pages):
    command = typer.main.get_command(cli.app).commands[name]
    manual = "".join((CHECKOUT / f"docs/{page}.md").read_text() for page in pages)
    listed = set(re.findall(r"^\| `(--[a-z-]+)`", manual, re.MULTILINE))
    assert listed == {parameter.opts[0] for parameter in command.params}
