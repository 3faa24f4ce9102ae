"""Stored networks: the weights format, ONNX graphs, and the runtimes for them."""
