"""The irst command."""
