"""A Python client of the REST API."""
