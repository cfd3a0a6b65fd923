"""The user's other PCs: choosing one, logging in, browsing its files, and losing the connection to it."""
