"""What Qt needs to run safely under Python: tasks, garbage collection and a single instance."""
