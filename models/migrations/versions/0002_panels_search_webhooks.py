"""Format 0002. Its steps are in `format_0002`."""

from rostra.models.migrations.format_0002 import (
    figures,
    identity,
    judging,
    mail,
    owners,
    search,
    topics,
    webhooks,
)

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for subject in (identity, owners, topics, judging, figures, search, webhooks, mail):
        subject.upgrade()
