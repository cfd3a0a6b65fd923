"""Advice: the settings for a model, and the model for a job."""
