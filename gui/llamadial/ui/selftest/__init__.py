"""The self-test of the running server."""
