"""Labelled thermal video from a moving camera."""
