"""Images of results, as arrays."""
