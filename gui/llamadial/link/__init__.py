"""The connection between the service and its clients. It knows nothing of what they ask each other."""
