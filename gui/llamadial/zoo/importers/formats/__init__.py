"""Readers of the files that hold a command: units, containers, INI files and posts."""
