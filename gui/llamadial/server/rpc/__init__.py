"""llama.cpp's RPC: asking a worker about its devices, and running one."""
