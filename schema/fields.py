"""Declaring GraphQL fields that are answered by `resolvers`.

A field's source is the table row or plain value that its parent's resolver returned. A resolver
takes the context, then that source, then the field's arguments as keywords. Other
options, such as `permission_classes`, go to `strawberry.field`.
"""

import inspect
from collections.abc import Awaitable, Callable
from functools import cache
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

import strawberry

from rostra.gateway import RequestContext
from rostra.resolvers.core.paging import MAX_PAGE, Paging

Later = Awaitable[Any]
Resolver = Callable[..., Any]
Declare = Callable[[Resolver], Any]

SCAN = 150_000  # the cost of a field that reads every topic


class FieldResolver(NamedTuple):
    """How a field is answered. It is kept in the Strawberry field's metadata."""

    resolve: Resolver
    attribute: str | None = None  # if set, the field is only this attribute of its source
    shared: bool = False
    waits: bool = False
    cost: int = 0  # beyond that of the objects it returns
    needs_strawberry: bool = False  # it has a plain resolver, permissions or field extensions

    @classmethod
    @cache
    def attribute_named(cls, name: str) -> "FieldResolver":
        read = attrgetter(name)
        return cls(lambda _, parent: read(parent), name, shared=True)


def about(description: str) -> Any:
    """Describes an argument, inside `Annotated`."""
    return strawberry.argument(description=description)


First = Annotated[int, about(f"How many, from 0 to {MAX_PAGE:,}.")]
After = Annotated[str | None, about("The cursor to continue from.")]
TopicId = Annotated[strawberry.ID, about("The topic's id.")]
AgentId = Annotated[strawberry.ID, about("The agent's id.")]


def column(description: str, attribute: str | None = None, **options: Any) -> Any:
    """An attribute of the source: by default, the one with the field's own name."""
    if attribute is None:
        return strawberry.field(description=description, **options)
    return _field(description, FieldResolver.attribute_named(attribute), **options)


def shared(description: str, resolve: Resolver, **options: Any) -> Any:
    """A field that depends on its topic alone, and gives all its readers one value.

    Subscribers share one rendering of such fields, and answers made of them stay cached while
    other topics change. If in doubt, use `personal`.
    """
    return _field(description, FieldResolver(resolve, shared=True), **options)


def personal(description: str, resolve: Resolver, *, cost: int = 0, **options: Any) -> Any:
    """A field that may depend on the caller, or on more than one topic."""
    return _field(description, FieldResolver(resolve, cost=cost), **options)


def paged(resolve: Callable[[Any, Any, Paging], Awaitable[Any]]) -> Resolver:
    """Gives a list's resolver the arguments `first` and `after`."""

    def page(ctx: RequestContext, parent: Any, *, first: First = 50, after: After = None) -> Any:
        return resolve(ctx, parent, Paging(first, after))

    return page


def query(
    description: str,
    kind: Any,
    *,
    shared: bool = False,
    waits: bool = False,
    cost: int = 0,
    **options: Any,
) -> Declare:
    """A root field, whose resolver has no source. One that `waits` runs before the others."""

    def declare(method: Resolver) -> Any:
        def resolve(ctx: RequestContext, _: None, **arguments: Any) -> Any:
            return method(ctx, **arguments)

        source = FieldResolver(resolve, shared=shared, waits=waits, cost=cost)
        return _field(description, source, method, graphql_type=kind, **options)

    return declare


def mutation(description: str, kind: Any, **options: Any) -> Declare:
    """A root field whose resolver runs in the request's one write transaction."""

    def declare(method: Resolver) -> Any:
        def resolve(ctx: RequestContext, _: None, **arguments: Any) -> Awaitable[Any]:
            return ctx.write(lambda ctx: method(ctx, **arguments))

        return _field(description, FieldResolver(resolve), method, graphql_type=kind, **options)

    return declare


def given(description: str, default: Any = inspect.Parameter.empty) -> Any:
    """A field of an input type, required unless it has a default."""
    if default is inspect.Parameter.empty:
        return strawberry.field(description=description)
    return strawberry.field(description=description, default=default)


def _field(
    description: str, source: FieldResolver, signature_of: Resolver | None = None, **options: Any
) -> Any:
    def resolver(root: Any, info: strawberry.Info, **arguments: Any) -> Any:
        return source.resolve(info.context, root, **arguments)

    # Strawberry reads a field's arguments from its resolver's signature.
    own = inspect.signature(resolver)
    declared = inspect.signature(signature_of or source.resolve).parameters.values()
    arguments = [each for each in declared if each.kind is each.KEYWORD_ONLY]
    resolver.__signature__ = own.replace(  # type: ignore[attr-defined]
        parameters=[own.parameters["root"], own.parameters["info"], *arguments]
    )
    metadata = {FieldResolver: source}
    return strawberry.field(resolver, description=description, metadata=metadata, **options)
