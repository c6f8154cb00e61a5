"""The flags that several commands share. Each can also be given as a `LINSANG_*` variable."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

_BROKER = re.compile(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\]):([0-9]{1,5})")
_TOPIC = re.compile(r"[0-9A-Za-z][0-9A-Za-z._-]{0,199}")


def option(flag: str, help: str, **more: Any) -> Any:
    variable = "LINSANG_" + flag.removeprefix("--").replace("-", "_").upper()
    return typer.Option(flag, envvar=variable, help=help, **more)


def _brokers(text: str | None) -> str | None:
    if text is None:
        return None
    brokers = [broker.strip() for broker in text.split(",")]
    for broker in brokers:
        address = _BROKER.fullmatch(broker)
        if not (address and 0 < int(address[1]) < 1 << 16):
            raise typer.BadParameter(f'"{broker}" is not HOST:PORT.')
    return ",".join(brokers)


def _kafka_name(text: str) -> str:
    if not _TOPIC.fullmatch(text):
        raise typer.BadParameter("Use up to 200 letters, digits, dots, dashes and underscores.")
    return text


KAFKA = option("--kafka", "HOST:PORT of a broker, or several with commas.", callback=_brokers)
ELASTICSEARCH = option("--elasticsearch", "The URL of Elasticsearch or OpenSearch.")

DataDir = Annotated[Path, option("--data-dir", "The folder that holds all data.")]
Topic = Annotated[str, option("--kafka-topic", "The topic of events.", callback=_kafka_name)]
Group = Annotated[str, option("--kafka-group", "The indexers' group.", callback=_kafka_name)]
User = Annotated[str | None, option("--elasticsearch-user", "The user to sign in as.")]
Password = Annotated[str | None, option("--elasticsearch-password", "That user's password.")]
ApiKey = Annotated[str | None, option("--elasticsearch-api-key", "An API key, encoded.")]
Authority = Annotated[Path | None, option("--elasticsearch-ca", "Certificates to trust, in PEM.")]
Prefix = Annotated[str, option("--elasticsearch-prefix", "The start of every index's name.")]
