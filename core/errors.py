"""The exception that users see."""


class InputError(Exception):
    """Something the user gave cannot be used. The message is one line that names the cause."""


class NoFaceError(InputError):
    """The photo shows no face whose landmarks can be read."""


class MismatchError(InputError):
    """The head that was made is unlike its photo."""
