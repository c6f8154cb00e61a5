"""The commands that work through the REST API."""

import typer

app = typer.Typer()
