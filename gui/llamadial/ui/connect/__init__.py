"""Pointing a client program at the running server."""
