"""Relay's interface for what can be fetched again by its id."""

import strawberry
from strawberry import ID

from rostra.schema.fields import column


@strawberry.interface(description="Something that `node` finds by its id.")
class Node:
    id: ID = column("Its id.")
