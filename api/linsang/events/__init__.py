"""Searching and summarising stored events."""
