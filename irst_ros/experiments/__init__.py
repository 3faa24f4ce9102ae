"""The detector paper's experiments."""
