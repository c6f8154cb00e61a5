"""What became of every packet and event."""
