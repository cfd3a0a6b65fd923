"""Plumbing that knows nothing of llama.cpp: files, stored documents, jobs, the web, archives and units."""
