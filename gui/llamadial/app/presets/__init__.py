"""Presets on this PC: saving, finding their files, rating, re-fitting, importing and exporting."""
