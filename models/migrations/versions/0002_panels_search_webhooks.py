"""Format 0002. Its steps are in `format_0002`."""

from importlib import import_module
from importlib.util import find_spec

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for subject in (
        "identity",
        "owners",
        "topics",
        "judging",
        "figures",
        "search",
        "webhooks",
        "mail",
    ):
        if find_spec(name := f"rostra.models.migrations.format_0002.{subject}"):
            import_module(name).upgrade()
