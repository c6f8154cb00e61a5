"""A search of Elasticsearch while retention removes an index under it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from linsang_ingest.services import Connection
from linsang_ingest.stores.elasticsearch.cluster import Cluster
from linsang_ingest.stores.elasticsearch.searching import search


def test_a_search_answers_while_an_index_is_removed(elasticsearch, new_prefix):
    prefix = new_prefix()

    def add(name):
        cluster.request("PUT", f"/{prefix}.{name}/_doc/{name}", {"n": 1}, refresh="true")

    def search_until_it_is_gone():
        while True:
            hits = search(cluster, f"{prefix}.*", size=5, sort=["_doc"])["hits"]["hits"]
            found = {hit["_id"] for hit in hits}
            if "goes" not in found:
                return found

    with ThreadPoolExecutor(6) as pool, closing(Cluster(Connection(elasticsearch.url))) as cluster:
        add("stays")
        for _ in range(25):
            add("goes")
            searches = [pool.submit(search_until_it_is_gone) for _ in range(6)]
            cluster.request("DELETE", f"/{prefix}.goes")
            assert [each.result() for each in searches] == [{"stays"}] * 6
        cluster.request("DELETE", f"/{prefix}.stays")
