"""The way from the sensors to the store: its state, and the commands that run it."""
