"""From the engine to searchable events: sources, stores, the indexer and the query language."""
