"""The compute buffer of each device: a simulation of ggml's scheduler and allocator."""
