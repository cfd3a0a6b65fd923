"""Sets of presets that run side by side, and starting a set or a preset at login."""
