"""The ways in which a client's work ends early. Each message is one line, for the user."""


class Refused(Exception):
    """The gateway turned one request down. Other work can go on."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Stopped(Exception):
    """The command cannot go on."""


class Unreachable(Stopped):
    """The gateway has not answered, in spite of retries."""


class KeyRefused(Stopped):
    """A key is wrong, or was revoked or replaced."""
