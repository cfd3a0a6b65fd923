"""Other PCs’ cards, and sharing this one’s."""
