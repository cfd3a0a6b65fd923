"""The one process that starts, watches, measures and stops the servers of a PC."""
