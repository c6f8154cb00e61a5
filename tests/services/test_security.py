"""TLS, passwords and API keys, against an Elasticsearch that demands them."""

import json
from contextlib import closing
from urllib.parse import quote

import pytest

from linsang_ingest.services import Connection
from linsang_ingest.sources import Batch
from linsang_ingest.stores import Order, Selection, StoreError
from linsang_ingest.stores.elasticsearch import ElasticsearchStore

from .pipeline import linsang
from .servers import Elasticsearch

PASSWORD = "p@ss:w/rd #1"
# As docs/pipeline.md gives it.
ROLE = {
    "cluster": ["monitor", "manage_index_templates"],
    "indices": [{"names": ["linsang.*"], "privileges": ["manage", "read", "write"]}],
}


@pytest.fixture(scope="module")
def secured():
    narrow = ROLE | {"indices": [{"names": ["linsang.rejected"], "privileges": ["all"]}]}
    with closing(Elasticsearch(PASSWORD, {"linsang": ROLE, "narrow": narrow})) as server:
        yield server.start().wait()


def one_event(source):
    record = {"timestamp": "2024-05-01T12:00:00Z", "event_type": "flow"}
    return Batch(source, [json.dumps(record).encode()], [0], "1")


@pytest.mark.parametrize("way", ["password", "url", "key"])
def test_each_way_of_signing_in_can_do_all_that_the_store_does(secured, way):
    with_user = secured.url.replace("//", f"//linsang:{quote(PASSWORD, safe='')}@")
    asked = {"name": way, "role_descriptors": {"linsang": ROLE}}
    key = secured.request("POST", "/_security/api_key", json=asked)["encoded"]
    connection = {
        "key": Connection(secured.url, api_key=key, ca=secured.ca),
        "password": Connection(secured.url, "linsang", PASSWORD, ca=secured.ca),
        "url": Connection(with_user, ca=secured.ca),
    }[way]
    with closing(ElasticsearchStore(connection)) as store:
        store.check()
        assert store.live().append(one_event(way)).events == {"flow": 1}
        for _ in range(2):
            with store.stage(way) as sink:
                sink.append(one_event(way))
        assert store.search(Selection(way), Order.ASCENDING, 1).total == 1
        store.drop(way)
        store.upkeep.limit_segments(1)
        assert sum(arrivals.stored.total() for arrivals in store.upkeep.arrivals({})) == 1
        store.upkeep.remove(*store.upkeep.usage().holdings, lambda: None)
        assert store.search(Selection(way), Order.ASCENDING, 1).total == 0


def test_a_lack_of_privileges_is_no_reason_to_reject_an_event(secured):
    connection = Connection(secured.url, "narrow", PASSWORD, ca=secured.ca)
    with (
        closing(ElasticsearchStore(connection)) as store,
        pytest.raises(StoreError, match="unauth"),
    ):
        store.write_live(one_event("source"))


def test_an_unknown_api_key_is_refused(secured):
    connection = Connection(secured.url, api_key="aWQ6c2VjcmV0", ca=secured.ca)
    with closing(ElasticsearchStore(connection)) as store, pytest.raises(StoreError, match="key"):
        store.check()


@pytest.mark.parametrize("command", ["serve", "index"])
def test_a_wrong_setting_ends_the_command_with_the_cause(secured, kafka, tmp_path, command):
    def complaint(**variables):
        result = linsang(
            command,
            LINSANG_KAFKA=kafka.address,
            LINSANG_ELASTICSEARCH=secured.url,
            LINSANG_ELASTICSEARCH_USER="elastic",
            LINSANG_DATA_DIR=str(tmp_path),
            LINSANG_PORT="0",
            **variables,
        )
        assert result.returncode == 1
        assert "Traceback" not in result.stderr
        return result.stderr

    assert "--elasticsearch-ca" in complaint(LINSANG_ELASTICSEARCH_PASSWORD=PASSWORD)
    wrong = {"LINSANG_ELASTICSEARCH_PASSWORD": "wrong", "LINSANG_ELASTICSEARCH_CA": str(secured.ca)}
    assert "valid user and password" in complaint(**wrong)
