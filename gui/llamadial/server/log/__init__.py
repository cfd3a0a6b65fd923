"""From a server's log to facts."""
