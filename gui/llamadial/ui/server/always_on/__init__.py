"""The Always on tab: sets, and what keeps servers running."""
