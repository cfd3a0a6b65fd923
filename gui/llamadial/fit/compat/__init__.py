"""Makes a configuration's flags right for one build."""
