"""A running server's HTTP interface."""
