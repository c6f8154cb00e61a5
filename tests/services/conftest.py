"""Each server starts once a run. A test has its own topic, group and index prefix."""

import os
import uuid
from contextlib import ExitStack, closing

import pytest

from .pipeline import Pipeline, sample_eve
from .servers import Elasticsearch, Kafka, OpenSearch

pytest.register_assert_rewrite("linsang_ingest.stores.test_stores")


@pytest.fixture(scope="session")
def elasticsearch():
    opensearch = os.environ.get("LINSANG_TEST_OPENSEARCH")
    with closing(OpenSearch(opensearch) if opensearch else Elasticsearch()) as server:
        yield server.start().wait()


@pytest.fixture(scope="session")
def kafka():
    with closing(Kafka()) as server:
        yield server.start().wait()


@pytest.fixture(scope="session")
def new_prefix():
    return lambda: f"test-{uuid.uuid4().hex[:12]}"


@pytest.fixture
def pipeline(kafka, elasticsearch, new_prefix, tmp_path, eventually):
    with ExitStack() as stack:
        yield Pipeline(kafka, elasticsearch, new_prefix(), tmp_path, eventually, stack)


@pytest.fixture(scope="session")
def eve(tmp_path_factory):
    return sample_eve(tmp_path_factory.mktemp("eve"))
