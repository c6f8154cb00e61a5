"""The `linsang` command. Every flag can also be given as a `LINSANG_*` variable."""

import json
import logging
import re
import sys
from contextlib import closing
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated

import typer

from linsang import __version__, flags
from linsang.accounts.roles import Role
from linsang.client import commands as client
from linsang.flags import DataDir, option
from linsang.settings import Settings, StartupError
from linsang_ingest.services import Connection, Subscription

# Each command imports what it needs, so that the others, and --help, start quickly.

app = typer.Typer(
    help="Linsang, a network security monitor.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
tokens = typer.Typer(help="API tokens.", no_args_is_help=True)
app.add_typer(tokens, name="token")
app.add_typer(client.app)

_MIB = 1 << 20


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


def _start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for package in ("linsang", "linsang_ingest"):
        logging.getLogger(package).setLevel(logging.INFO)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"linsang {__version__}")
        raise typer.Exit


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
    host: Annotated[str, option("--host", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, option("--port", "0 takes a free one.", min=0, max=65535)] = 8700,
    tls_certificate: Annotated[
        Path | None, option("--tls-certificate", "Serve HTTPS with this PEM certificate chain.")
    ] = None,
    tls_key: Annotated[Path | None, option("--tls-key", "The certificate's private key.")] = None,
    home_net: Annotated[
        str,
        option("--home-net", "Your own networks, separated by commas.", callback=_address_list),
    ] = Settings.home_net,
    max_upload: Annotated[
        int, option("--max-upload", "The largest upload, in MiB.", min=1)
    ] = Settings.max_upload // _MIB,
    engine_time_limit: Annotated[
        float, option("--engine-time-limit", "Seconds for one run of the engine.", min=0)
    ] = Settings.engine_time_limit,
    engine_memory_limit: Annotated[
        int, option("--engine-memory-limit", "MiB for one run of the engine.", min=1)
    ] = Settings.engine_memory_limit // _MIB,
    store_memory_limit: Annotated[
        int, option("--store-memory-limit", "MiB for indexing and searching.", min=512)
    ] = Settings.store_memory_limit // _MIB,
    engine: Annotated[Path, option("--engine", "The engine's program.")] = Settings.engine,
    console_dir: Annotated[
        Path, option("--console-dir", "The built console.")
    ] = Settings.console_dir,
    starter_rules: Annotated[
        Path, option("--starter-rules", "The rules in use before any are added.")
    ] = Settings.starter_rules,
    kafka: Annotated[str | None, flags.KAFKA] = None,
    elasticsearch: Annotated[str | None, flags.ELASTICSEARCH] = None,
    topic: flags.Topic = Subscription.topic,
    group: flags.Group = Subscription.group,
    user: flags.User = None,
    password: flags.Password = None,
    api_key: flags.ApiKey = None,
    ca: flags.Authority = None,
    prefix: flags.Prefix = Connection.prefix,
) -> None:
    """Serve the console and the REST API."""
    from linsang import server

    if kafka and not elasticsearch:
        raise typer.BadParameter("--kafka needs --elasticsearch, where the indexers store events.")
    if tls_key and not tls_certificate:
        raise typer.BadParameter("--tls-key needs --tls-certificate.")
    _start_logging()
    settings = Settings(
        data_dir=data_dir,
        engine=engine,
        console_dir=console_dir,
        starter_rules=starter_rules,
        home_net=home_net,
        tls_certificate=tls_certificate,
        tls_key=tls_key,
        max_upload=max_upload * _MIB,
        engine_time_limit=engine_time_limit,
        engine_memory_limit=engine_memory_limit * _MIB,
        store_memory_limit=store_memory_limit * _MIB,
        kafka=Subscription(kafka, topic, group) if kafka else None,
        elasticsearch=(
            Connection(elasticsearch, user, password, api_key, ca, prefix)
            if elasticsearch
            else None
        ),
    )
    server.serve(settings, host, port)


@app.command("index", help="Store the events of a Kafka topic in Elasticsearch, until stopped.")
@app.command("replay", help="Try again to store the events in the dead-letter topic.")
def index_or_replay(
    context: typer.Context,
    kafka: Annotated[str, flags.KAFKA],
    elasticsearch: Annotated[str, flags.ELASTICSEARCH],
    topic: flags.Topic = Subscription.topic,
    group: flags.Group = Subscription.group,
    user: flags.User = None,
    password: flags.Password = None,
    api_key: flags.ApiKey = None,
    ca: flags.Authority = None,
    prefix: flags.Prefix = Connection.prefix,
) -> None:
    from linsang.pipeline import commands
    from linsang_ingest.kafka import pipeline

    _start_logging()
    commands.run(
        pipeline.replay if context.command.name == "replay" else pipeline.follow,
        Subscription(kafka, topic, group),
        Connection(elasticsearch, user, password, api_key, ca, prefix),
    )


@tokens.command("create")
def create_token(
    name: Annotated[str, typer.Argument(help="What the token is for; shown beside its work.")],
    role: Annotated[Role, option("--role", "What it may do.")] = Role.VIEWER,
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

    print(json.dumps(create_app().openapi(), indent=2))


def main() -> None:
    try:
        app()
    except StartupError as error:
        sys.exit(f"linsang: {error}")
