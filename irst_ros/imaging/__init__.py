"""Intensity conditioning and camera motion."""
