"""Feeds: sources of rules that are fetched from an address, or uploaded."""
