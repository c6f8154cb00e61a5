"""One flow, one host, conversations and beacons."""
