"""A wrong address or secret ends a command, with the cause, before anything is connected to."""

import pytest
from typer.testing import CliRunner

from linsang import cli
from linsang_ingest.services import Connection
from linsang_ingest.stores import StoreError
from linsang_ingest.stores.elasticsearch import ElasticsearchStore

URL = "http://127.0.0.1:9200"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("serve --kafka 127.0.0.1:9092", "--kafka needs --elasticsearch"),
        ("index --kafka 127.0.0.1:9092", "--elasticsearch"),
        (f"index --elasticsearch {URL} --kafka 127.0.0.1", "HOST:PORT"),
        (f"index --elasticsearch {URL} --kafka 127.0.0.1:1,127.0.0.1:99999", "HOST:PORT"),
        (f"replay --elasticsearch {URL} --kafka 127.0.0.1:1 --kafka-topic ^.*", "letters"),
        (f"index --elasticsearch {URL} --kafka 127.0.0.1:1 --kafka-user me", "--kafka-password"),
        (f"sensor --server-url {URL} --kafka 127.0.0.1:1", "--interface"),
        (f"sensor --server-url {URL} --interface lo", "--kafka"),
        ("serve --interface lo --sensor-name a/b", "letters"),
        ("serve --interface lo --packet-store-size 1", "at least 2"),
        ("serve --enrolment-secret short", "20 random characters"),
    ],
)
def test_a_wrong_flag_is_named(arguments, cause):
    result = CliRunner().invoke(cli.app, arguments.split(), env={"COLUMNS": "200"})
    assert result.exit_code == 2
    assert cause in result.output


@pytest.mark.parametrize(
    ("connection", "cause"),
    [
        (Connection("127.0.0.1:9200"), "must be a URL"),
        (Connection("http://me:hunter2@127.0.0.1:port"), "must be a URL"),
        (Connection(URL, password="hunter2"), "needs a user"),
        (Connection(URL, "me", "hunter2", "a2V5"), "not both"),
        (Connection(URL, api_key="id:hunter2"), "encoded"),
        (Connection(URL, ca=__file__), "Cannot read certificates"),
        (Connection(URL, prefix="a.*"), "prefix"),
    ],
)
def test_a_wrong_connection_is_refused_without_showing_its_secret(connection, cause):
    with pytest.raises(StoreError, match=cause) as refusal:
        ElasticsearchStore(connection)
    assert "hunter2" not in f"{refusal.value} {connection}"
