"""The Linsang appliance: the REST API, its background jobs and the `linsang` command."""

from importlib.metadata import version

__version__ = version("linsang")
