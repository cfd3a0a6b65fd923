"""Getting llama.cpp: from its official releases or from conda-forge."""
