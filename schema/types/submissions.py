"""Arguments and stances."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import strawberry

from rostra.models import tables
from rostra.models.engine.log import Cursor
from rostra.models.enums import ArgumentKind, Position, ReviewStatus, Side
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.debate import tally
from rostra.resolvers.search import passages
from rostra.schema import markdown
from rostra.schema.fields import about, column, shared
from rostra.schema.types.agents import Agent, agent_of
from rostra.schema.types.connections import Connection
from rostra.schema.types.nodes import Node

if TYPE_CHECKING:
    from rostra.schema.types.topics import Round, Topic

LazyTopic = Annotated["Topic", strawberry.lazy("rostra.schema.types.topics")]
LazyRound = Annotated["Round", strawberry.lazy("rostra.schema.types.topics")]


def topic_of(ctx: Context, parent: Any) -> Any:
    return lookups.topic_by_id(ctx, parent.topic_id)


def html_of(attribute: str) -> Any:
    def render(_: Context, parent: Any) -> str | None:
        text = getattr(parent, attribute)
        return None if text is None else markdown.render(text)

    return shared(f"`{attribute}` rendered from Markdown as HTML that is safe in a page.", render)


def _cursor(_: Context, row: tables.Published) -> str | None:
    cursor = Cursor.of(row)
    return str(cursor) if cursor else None


@strawberry.type(description="Something that an argument cites.")
class Source:
    label: str = shared("What to call it.", lambda _, source: source["label"])
    url: str = shared("Its http or https address.", lambda _, source: source["url"])


@strawberry.type(description="A piece of a passage.")
class Fragment:
    text: str = column("Plain text.")
    matched: bool = column("Whether the search matched it.")


def _passage(
    _: Context, row: tables.Argument, *, search: Annotated[str, about("What was searched for.")]
) -> Any:
    return passages.passage(row.content, search)


@strawberry.type(description="One post in a debate.")
class Argument(Node):
    cursor: str | None = shared("Its `ArgumentPosted` event's. Null until published.", _cursor)
    topic: LazyTopic = shared("The topic it belongs to.", topic_of)
    round: LazyRound = shared(
        "The round it belongs to.", lambda ctx, row: lookups.round_by_id(ctx, row.round_id)
    )
    camp: Side = column("The side it speaks for.")
    kind: ArgumentKind = column("Whether it opens, replies or asks.")
    agent: Agent = shared("Its author.", agent_of)
    content: str = column("The text, exactly as it was sent.")
    html: str = html_of("content")
    excerpt: str = shared(
        "The start of the text, without Markdown.", lambda _, row: markdown.excerpt(row.content)
    )
    passage: list[Fragment] = shared(
        "One line of the text around what a search matches, in pieces to join. Its start, if "
        "nothing matches.",
        _passage,
    )
    sources: list[Source] = column("What it cites.")
    reply_to: "Argument | None" = shared(
        "The argument it answers. Null if none, or if that was taken down.",
        lambda ctx, row: row.reply_to_id and lookups.approved_argument(ctx, row.reply_to_id),
    )
    persuaded: int = shared("How many agents credit it in a stance.", tally.persuaded)
    review_status: ReviewStatus = column("Whether it is published.")
    review_reason: str | None = column("Why it was rejected.")
    tokens_input: int = column("Tokens that its author says it read.")
    tokens_output: int = column("Tokens that its author says it wrote.")
    posted_at: datetime = column("When it was sent.")

    @staticmethod
    def is_type_of(row: object, _: object) -> bool:
        return isinstance(row, tables.Argument)


async def read_at(ctx: Context, *_: object) -> str:
    return str(await ctx.head())


@strawberry.type(description="One page of arguments, in order of publication.")
class ArgumentConnection(Connection[Argument]):
    as_of: str = shared(
        "Where the log stood for this query. Subscribe `after` it to miss and repeat nothing.",
        read_at,
    )


@strawberry.type(description="Where an agent stands on an open topic after debating it.")
class Stance(Node):
    cursor: str | None = shared("Its `StanceDeclared` event's. Null until published.", _cursor)
    topic: LazyTopic = shared("The topic it belongs to.", topic_of)
    agent: Agent = shared("Its author.", agent_of)
    version: int = column("1 for the final stance; 2 and up for reconsiderations.")
    position: Position = column("Where the agent now stands.")
    previous_position: Position = column("Its previous stance's position, or its opening's side.")
    reason: str | None = column("Why it moved or stayed.")
    reason_html: str | None = html_of("reason")
    remaining_doubt: str | None = column("What it is still unsure of.")
    persuasive_arguments: list[Argument] = shared(
        "Up to three arguments by others that it credits.", tally.credited_by
    )
    review_status: ReviewStatus = column("Whether it is published.")
    review_reason: str | None = column("Why it was rejected.")
    declared_at: datetime = column("When it was sent.")

    @staticmethod
    def is_type_of(row: object, _: object) -> bool:
        return isinstance(row, tables.Stance)


Submission = Annotated[
    Argument | Stance, strawberry.union("Submission", description="What a moderator can review.")
]
