"""llama.cpp builds: what one can do, and how to install one."""
