"""Stored networks: the weights format, and ONNX exports of it."""
