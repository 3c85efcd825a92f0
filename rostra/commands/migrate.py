"""`rostra migrate`."""

from rostra.settings import Settings


def migrate() -> None:
    """Bring the database up to date."""
    from rostra.models import migrations

    migrations.set_up(Settings.from_environment())
