"""The user's other PCs: choosing one, logging in, its files, and being out of touch with it."""
