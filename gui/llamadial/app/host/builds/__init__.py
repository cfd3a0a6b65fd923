"""The llama.cpp builds on this machine."""
