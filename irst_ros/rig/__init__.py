"""Drives the real node from outside, for the demo, the benchmarks and the tests."""
