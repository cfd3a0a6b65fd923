"""From the facts of a server to findings."""
