"""The network's two presets. Importing these modules imports torch."""
