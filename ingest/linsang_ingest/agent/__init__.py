"""The sensor agent: it runs the engine on live interfaces, and does what the server asks."""
