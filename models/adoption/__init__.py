"""Turning a Dialectic v2 database into Rostra's, in place.

MySQL cannot roll back a change of schema, so the nine tables are never altered. They are renamed,
copied into Rostra's first tables in one transaction, and then dropped. Each step leaves a state
from which the whole can be run again.

This is frozen with revision 0001, and later revisions carry an adopted database onward. That is
why it repeats a few of that revision's rules instead of importing today's.
"""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from rostra.models import migrations, tables
from rostra.models.adoption.copying import copy, first
from rostra.models.adoption.history import History
from rostra.models.adoption.source import DialecticDatabase


@dataclass(frozen=True)
class Survey:
    rows: dict[str, int]
    agents: int
    events: int
    respelled: dict[str, str]
    """Spellings of an agent's id that the old collation took for another, and that other."""
    overdue: list[tuple[str, str, str]]
    """The id and title of each topic that the clock will cancel at once, and why."""


def survey(connection: sa.Connection, now: datetime) -> Survey | None:
    """What `adopt` would do, or None if only its tidying is left. Changes nothing."""
    source = DialecticDatabase(connection)
    if source.is_aside and _is_copied(connection):
        return None
    source.refuse_surprises(reserved={*first.metadata.tables, *tables.Row.metadata.tables})
    history = History(source, now)
    return Survey(
        rows=source.counts(),
        agents=len(history.agents),
        events=len(history.events),
        respelled={old: new for old, new in history.spellings.items() if old != new},
        overdue=history.overdue(),
    )


def adopt(connection: sa.Connection, now: datetime) -> Survey | None:
    # What cannot be adopted is refused here, while the database is still Dialectic's.
    found = survey(connection, now)
    source = DialecticDatabase(connection)
    if found:
        source.set_aside()
        first.create_tables(connection)
        # Read again: a Dialectic server could write until its tables were renamed.
        copy(source, History(source, now))
        connection.commit()
    migrations.upgrade(connection)
    connection.commit()
    source.drop()
    return found


def _is_copied(connection: sa.Connection) -> bool:
    return sa.inspect(connection).has_table("log_head") and bool(
        connection.scalar(sa.text("SELECT COUNT(*) FROM log_head"))
    )
