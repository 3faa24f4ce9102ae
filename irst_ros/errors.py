"""The error that users see."""


class InputError(ValueError):
    """A frame, file or setting cannot be used. The message names the cause."""
