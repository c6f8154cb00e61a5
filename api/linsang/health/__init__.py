"""Whether the appliance is ready for work."""
