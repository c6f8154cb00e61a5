"""The appliance's figures, for Prometheus."""
