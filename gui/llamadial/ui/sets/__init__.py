"""The Sets tab."""
