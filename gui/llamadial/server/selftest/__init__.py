"""Checks that a running server does what chat clients and agents need."""
