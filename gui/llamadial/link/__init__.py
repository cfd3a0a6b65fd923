"""The connection between the service and its clients. It knows nothing of the operations that they call."""
