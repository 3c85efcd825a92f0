"""The index that search reads."""

from rostra.models.columns import ID, PROSE, column
from rostra.models.tables.base import Row


class SearchText(Row, table=True):
    """The case-folded text of a topic or an approved argument: no two databases fold alike."""

    __tablename__ = "search_texts"

    id: str = column(ID, primary_key=True)
    folded: str = column(PROSE)
