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
    assert committed == create_app({}).openapi(), "run `make openapi`"


def test_the_manual_lists_exactly_the_routes_that_exist():
    routes = {
        f"{method.upper()} {path.removeprefix(PREFIX)}"
        for path, methods in create_app({}).openapi()["paths"].items()
        for method in methods
    }
    manual = (CHECKOUT / "docs/api.md").read_text()
    assert set(re.findall(r"^\| `([A-Z]+ /[^`]*)`", manual, re.MULTILINE)) == routes


def test_the_manual_lists_exactly_the_flags_of_serve():
    serve = typer.main.get_command(cli.app).commands["serve"]
    manual = (CHECKOUT / "docs/running.md").read_text()
    listed = set(re.findall(r"^\| `(--[a-z-]+)`", manual, re.MULTILINE))
    assert listed == {parameter.opts[0] for parameter in serve.params}
