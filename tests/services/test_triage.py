"""Triage and the stream, on Elasticsearch."""

from contextlib import closing
from functools import partial

import pytest

from linsang_ingest.services import Connection
from linsang_ingest.stores.elasticsearch import ElasticsearchStore

from ..end_to_end.live import append
from ..end_to_end.test_triage import *  # noqa: F403


@pytest.fixture(scope="module")
def cluster(shared_appliance, elasticsearch, new_prefix):
    prefix = new_prefix()
    shared_appliance.stop()
    shared_appliance.start("--elasticsearch", elasticsearch.url, "--elasticsearch-prefix", prefix)
    with closing(ElasticsearchStore(Connection(elasticsearch.url, prefix=prefix))) as store:
        yield store


@pytest.fixture(scope="module")
def arrive(cluster):
    return partial(append, cluster)


@pytest.fixture(scope="module")
def expire(cluster):
    def expire():
        for holding in cluster.upkeep.usage().holdings:
            cluster.upkeep.remove(holding, lambda: None)

    return expire
