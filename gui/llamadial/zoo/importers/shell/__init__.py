"""Readers of bash, cmd and PowerShell. They find the commands that a script would run, and run nothing."""
