"""Groups, scans and the order of arrival, on Elasticsearch."""

from linsang_ingest.stores.conftest import batch  # noqa: F401
from linsang_ingest.stores.test_grouping import *  # noqa: F403

from .test_store import open_store  # noqa: F401
