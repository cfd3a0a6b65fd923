"""Other people's zoos."""
