"""The `linsang` command. Every flag can also be given as a `LINSANG_*` variable."""

import json
import logging
import re
import sys
from contextlib import closing
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any

import typer

from linsang import __version__
from linsang.accounts.roles import Role
from linsang.settings import Settings, StartupError

# Each command imports what it needs, so that the others, and --help, start quickly.

app = typer.Typer(
    help="Linsang, a network security monitor.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
tokens = typer.Typer(help="API tokens.", no_args_is_help=True)
app.add_typer(tokens, name="token")

_MIB = 1 << 20


def _option(flag: str, help: str, **more: Any) -> Any:
    variable = "LINSANG_" + flag.removeprefix("--").replace("-", "_").upper()
    return typer.Option(flag, envvar=variable, help=help, **more)


def _address_list(text: str) -> str:
    networks = re.findall(r"[^\s,]+", text.strip().removeprefix("[").removesuffix("]"))
    if networks == ["any"]:
        return "any"
    try:
        for network in networks or [text]:
            ip_network(network.removeprefix("!"), strict=False)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error
    return f"[{','.join(networks)}]"


def _show_version(asked: bool) -> None:
    if asked:
        print(f"linsang {__version__}")
        raise typer.Exit


DataDir = Annotated[Path, _option("--data-dir", "The folder that holds all data.")]


@app.callback()
def _common_flags(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version)
    ] = False,
) -> None:
    pass


@app.command()
def serve(
    data_dir: DataDir = Settings.data_dir,
    host: Annotated[str, _option("--host", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, _option("--port", "0 takes a free one.", min=0, max=65535)] = 8700,
    home_net: Annotated[
        str,
        _option("--home-net", "Your own networks, separated by commas.", callback=_address_list),
    ] = Settings.home_net,
    max_upload: Annotated[
        int, _option("--max-upload", "The largest upload, in MiB.", min=1)
    ] = Settings.max_upload // _MIB,
    engine_time_limit: Annotated[
        float, _option("--engine-time-limit", "Seconds for one run of the engine.", min=0)
    ] = Settings.engine_time_limit,
    engine_memory_limit: Annotated[
        int, _option("--engine-memory-limit", "MiB for one run of the engine.", min=1)
    ] = Settings.engine_memory_limit // _MIB,
    store_memory_limit: Annotated[
        int, _option("--store-memory-limit", "MiB for indexing and searching.", min=512)
    ] = Settings.store_memory_limit // _MIB,
    engine: Annotated[Path, _option("--engine", "The engine's program.")] = Settings.engine,
    console_dir: Annotated[
        Path, _option("--console-dir", "The built console.")
    ] = Settings.console_dir,
    starter_rules: Annotated[
        Path, _option("--starter-rules", "The rules in use before any are added.")
    ] = Settings.starter_rules,
) -> None:
    """Serve the console and the REST API."""
    from linsang import server

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("linsang").setLevel(logging.INFO)
    settings = Settings(
        data_dir=data_dir,
        engine=engine,
        console_dir=console_dir,
        starter_rules=starter_rules,
        home_net=home_net,
        max_upload=max_upload * _MIB,
        engine_time_limit=engine_time_limit,
        engine_memory_limit=engine_memory_limit * _MIB,
        store_memory_limit=store_memory_limit * _MIB,
    )
    server.serve(settings, host, port)


@tokens.command("create")
def create_token(
    name: Annotated[str, typer.Argument(help="What the token is for; shown beside its work.")],
    role: Annotated[Role, _option("--role", "What it may do.")] = Role.VIEWER,
    data_dir: DataDir = Settings.data_dir,
) -> None:
    """Print a new token. The server need not be running."""
    from linsang.accounts.service import Accounts
    from linsang.data_folder import DataFolder
    from linsang.database import Database

    if not name.strip() or not name.isprintable():
        raise typer.BadParameter("A token's name must be printable text.")
    with closing(Database(DataFolder(data_dir).database)) as database:
        print(Accounts(database).create_token(name.strip(), role))


@app.command()
def sample(file: Annotated[typer.FileBinaryWrite, typer.Argument(help="A pcap to write.")]) -> None:
    """Write the sample capture."""
    from linsang.sample import sample_capture

    file.write(sample_capture())


@app.command()
def openapi() -> None:
    """Print the API's OpenAPI document."""
    from linsang.app import create_app

    print(json.dumps(create_app({}).openapi(), indent=2))


def main() -> None:
    try:
        app()
    except StartupError as error:
        sys.exit(f"linsang: {error}")
