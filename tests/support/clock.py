from datetime import UTC, datetime, timedelta


class Clock:
    """The gateway's time, which stands still until a test moves it."""

    def __init__(self):
        self.now = datetime.now(UTC).replace(microsecond=0)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)

    def after(self, **span):
        """A time from now, as the APIs take it."""
        return (self.now + timedelta(**span)).isoformat()
