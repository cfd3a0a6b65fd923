"""What launches and benchmarks on this PC have taught the estimates."""
