"""What llama.cpp allocates for a configuration, and on which device."""
