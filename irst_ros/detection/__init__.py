"""The detector: frame sampling, the network, its engines and peaks."""
