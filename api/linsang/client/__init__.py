"""A Python client of the REST API.

from linsang.client import Client

with Client("http://127.0.0.1:8700", token) as linsang:
    investigation = linsang.investigate("capture.pcap")
    for alert in linsang.search("event_type:alert", investigation=investigation.id):
        print(alert["alert"]["signature"])
"""

from linsang.client.api import Client
from linsang.client.errors import AnalysisError, ApiError, LinsangError, UnreachableError
from linsang.client.models import Event, Investigation, Sensor
from linsang.client.rules import Rule

__all__ = [
    "AnalysisError",
    "ApiError",
    "Client",
    "Event",
    "Investigation",
    "LinsangError",
    "Rule",
    "Sensor",
    "UnreachableError",
]
