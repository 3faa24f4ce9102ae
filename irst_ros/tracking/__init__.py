"""From measurements to tracks. Nothing here sees an image."""
