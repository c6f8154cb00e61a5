"""Uploaded captures, and the durable jobs that turn them into searchable events."""
