"""Indexing from a Kafka topic.

Offsets are committed only after the store has a batch and the dead-letter topic has its rejects.
Whatever is killed, the worst that follows is a batch that comes again, and the store knows its
events by their identity.
"""
