"""Keeps the stored data within its age and its disk budget."""
