"""The preset format: its fields, its YAML and its wording."""
