"""Pages of lists. Strawberry names each one after its node: `TopicConnection`, `TopicEdge`."""

from typing import Generic, TypeVar

import strawberry

from rostra.resolvers.core.paging import cursor_of
from rostra.schema.fields import column, shared

Node = TypeVar("Node")


@strawberry.type(description="Whether a list goes on, and from where.")
class PageInfo:
    has_next_page: bool = column("Whether more follow this page.")
    has_previous_page: bool = column("Whether this page was asked for `after` a cursor.")
    start_cursor: str | None = shared(
        "Its first item's cursor. Null on an empty page.",
        lambda _, page: cursor_of(page.nodes[0]) if page.nodes else None,
    )
    end_cursor: str | None = column("Pass it as `after` for the next page. Null on an empty page.")


@strawberry.type(description="One item of a page, with its cursor.")
class Edge(Generic[Node]):
    cursor: str = shared("Pass it as `after` for what follows.", lambda _, row: cursor_of(row))
    node: Node = shared("The item.", lambda _, row: row)


@strawberry.type(description="One page of a list.")
class Connection(Generic[Node]):
    nodes: list[Node] = column("The page's items.")
    edges: list[Edge[Node]] = column("The same items, each with its cursor.", "nodes")
    page_info: PageInfo = shared("Whether the list goes on.", lambda _, page: page)
    total_count: int = shared("The length of the whole list.", lambda ctx, page: page.count(ctx))
