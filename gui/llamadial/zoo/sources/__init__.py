"""Subscriptions to other people's collections of presets."""
