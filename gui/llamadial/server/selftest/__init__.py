"""Asks a running server what its user would otherwise find out an hour later."""
