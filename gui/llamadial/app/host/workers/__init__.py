"""Other machines' cards, and lending this one's."""
