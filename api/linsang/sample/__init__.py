"""A generated capture, so that a newcomer with no traffic at hand has something to look at."""

from linsang.sample.incident import sample_capture

__all__ = ["sample_capture"]
