"""What lists read to find rows by their words or their dates. All of it is derived."""

from datetime import datetime

from rostra.models.columns import BIG, INSTANT, NAME, PROSE, column
from rostra.models.tables.base import Row

BLANK_POSITION = -1  # of an entry that belongs to no row, which MySQL's index needs


class SearchEntry(Row):
    """A published row's text, as `models.words` stores it.

    `codes` has a full-text index, which the migration makes: InnoDB's own, or on SQLite an FTS5
    table that triggers keep in step.
    """

    position: int = column(BIG, primary_key=True)  # the row's `log_position`
    words: str = column(PROSE)
    codes: str = column(PROSE)


class TopicEntry(SearchEntry, table=True):
    __tablename__ = "search_topics"


class ArgumentEntry(SearchEntry, table=True):
    __tablename__ = "search_arguments"


class DateSpan(Row, table=True):
    """The range of one date over a stretch of the log, so that a list can skip the stretch."""

    __tablename__ = "date_spans"

    name: str = column(NAME, primary_key=True)  # of the list and the date
    stop: int = column(BIG, primary_key=True)  # the first position after the stretch
    earliest: datetime = column(INSTANT)
    latest: datetime = column(INSTANT)
