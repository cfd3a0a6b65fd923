"""Running servers: launching, watching, recovering and stopping them."""
