"""Using other PCs' cards over RPC, and sharing this PC's cards."""
