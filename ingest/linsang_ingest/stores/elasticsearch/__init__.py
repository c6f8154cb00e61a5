"""A store in an Elasticsearch or OpenSearch cluster."""

from linsang_ingest.stores.elasticsearch.store import ElasticsearchStore

__all__ = ["ElasticsearchStore"]
