"""`rostra migrate`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from rostra.settings import Settings

if TYPE_CHECKING:
    from rostra.models.adoption import Survey


def migrate(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
    ] = False,
) -> None:
    """Bring the database up to date, or adopt a Dialectic v2 database."""
    from rostra.models import adoption, migrations

    settings = Settings.from_environment()
    latest = migrations.REVISIONS[-1]
    if dry_run and not (settings.database_url or settings.sqlite_path.exists()):
        print(f"Would create {settings.sqlite_path}, in format {latest}.")
        return
    with migrations.exclusively(settings) as connection:
        if migrations.is_dialectic(connection):
            survey = (adoption.survey if dry_run else adoption.adopt)(connection, datetime.now(UTC))
            report = "\n".join(_adoption(survey, "Would adopt" if dry_run else "Adopted"))
        elif (found := migrations.revision(connection)) == latest:
            report = f"The database is up to date, in format {latest}."
        elif dry_run:
            report = f"Would bring the database from {found or 'empty'} to format {latest}."
        else:
            migrations.upgrade(connection)
            report = f"Brought the database from {found or 'empty'} to format {latest}."
    print(report)


def _adoption(survey: "Survey | None", verb: str) -> Iterator[str]:
    if survey is None:
        yield f"{verb} a Dialectic v2 database, whose rows an earlier run has already copied."
        return
    yield f"{verb} a Dialectic v2 database, with these rows:"
    yield from (f"  {table:<16}{count:>10,}" for table, count in survey.rows.items())
    yield f"They imply {survey.agents:,} agents and {survey.events:,} events."
    yield "Every key keeps working under its old pepper, and system keys get the scope `organize`."
    for spelling, agent in survey.respelled.items():
        yield f"The agent {spelling!r} is the same as {agent!r}, and takes that spelling."
    if survey.overdue:
        yield "Once a server starts, its clock cancels these overdue topics:"
        yield from (f"  {id} {title!r}: {why}" for id, title, why in survey.overdue)
