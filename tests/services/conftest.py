"""Each server starts once a run. A test has its own topic, group and index prefix."""

import os
import tempfile
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from linsang.client import Client

from ..browser.conftest import chromium, page, provoked, visitor  # noqa: F401
from .appliance import ScaledOut
from .bed import Bed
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


@pytest.fixture
def bed(eventually):
    # Not under pytest's own folder: a socket's path must be short, and `nobody` must reach it.
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        yield Bed(Path(folder), eventually, stack)


@pytest.fixture(params=["embedded", "elasticsearch"])
def store_flags(request, bed, new_prefix):
    """For a server on the bed, with each store in turn."""
    if request.param == "embedded":
        return []
    url = request.getfixturevalue("elasticsearch").url
    bed.let_out(int(url.rpartition(":")[2]))
    return ["--elasticsearch", url, "--elasticsearch-prefix", new_prefix()]


@pytest.fixture
def often(bed):
    """Flags for a sensor that reports every second."""
    config = bed.folder / "often.yaml"
    config.write_text("stats:\n  interval: 1\n")
    return ["--engine-config", config]


@pytest.fixture
def client(server):
    with Client(server.url, server.token()) as client:
        yield client


@pytest.fixture
def scaled_out(bed, pipeline):
    """The whole appliance, of which nothing is started yet."""
    with closing(ScaledOut(bed, pipeline)) as appliance:
        yield appliance


@pytest.fixture(scope="session")
def eve(tmp_path_factory):
    return sample_eve(tmp_path_factory.mktemp("eve"))
