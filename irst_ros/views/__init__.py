"""Pictures of results, as arrays."""
