"""GraphQL's input types and mutations, derived from the resolvers' own inputs."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

import strawberry
from strawberry.scalars import JSON
from strawberry.types.arguments import InputContext
from strawberry.utils.str_converters import to_camel_case

from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import HIDDEN, OR_EMPTY, Input, Marker, marks_of
from rostra.schema.fields import about, mutation

T = TypeVar("T")

_REQUIRED = inspect.Parameter.empty


@cache
def input_type(model: type[Input]) -> Any:
    fields = _fields(model)
    namespace: dict[str, Any] = {"__annotations__": {name: kind for name, kind, _ in fields}}
    for name, _, default in fields:
        options: dict[str, Any] = {} if default is _REQUIRED else {"default": default}
        namespace[name] = strawberry.field(description=model.describe(name), **options)
    made: Any = strawberry.input(type(model.__name__, (), namespace), description=model.__doc__)
    made.__strawberry_definition__.from_input = _builder(fields)
    return made


def _builder(fields: list[tuple[str, Any, Any]]) -> Callable[[type, Any, InputContext], Any]:
    """Strawberry's own conversion works each field's name and type out again for every value."""
    named = {to_camel_case(name): (name, kind, _holds_input(kind)) for name, kind, _ in fields}

    def build(cls: type, sent: Mapping[str, Any], context: InputContext) -> Any:
        values = {}
        for key, value in sent.items():
            name, kind, holds_input = named[key]
            values[name] = context.convert(value, kind, key) if holds_input and value else value
        return cls(**values)

    return build


def _holds_input(kind: Any) -> bool:
    return is_dataclass(kind) or any(map(_holds_input, get_args(kind)))


def derived_from(model: type[Input]) -> Callable[[type[T]], type[T]]:
    """Replaces an empty class with `input_type`, so that annotations can name it."""
    return lambda _: input_type(model)


def action(
    description: str,
    kind: Any,
    resolver: Callable[[WriteContext, Any], Awaitable[Any]],
    *,
    wrapped: bool = False,
    **options: Any,
) -> Any:
    """A mutation whose arguments are its resolver's input: field by field, or `wrapped` in one."""
    model: type[Input] = get_type_hints(resolver)["input"]

    def resolve(ctx: WriteContext, **arguments: Any) -> Awaitable[Any]:
        return resolver(ctx, model.parse(_sent(arguments["input"] if wrapped else arguments)))

    fields = [("input", input_type(model), _REQUIRED)] if wrapped else _fields(model)
    resolve.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=default,
                annotation=Annotated[
                    kind, about("What to store." if wrapped else model.describe(name))
                ],
            )
            for name, kind, default in fields
        ]
    )
    needs = f" Needs {model.scope.name}." if model.scope else ""
    return mutation(description + needs, kind, **options)(resolve)


def _fields(model: type[Input]) -> list[tuple[str, Any, Any]]:
    """Each field's name, GraphQL type and default."""
    found = []
    for name, field in model.model_fields.items():
        annotation = field.rebuild_annotation()
        if HIDDEN in (marks := marks_of(annotation)):
            continue
        kind, default = _type_of(annotation), _REQUIRED if field.is_required() else field.default
        if model.partial:
            kind, default = kind | None, strawberry.UNSET
        elif default is None or OR_EMPTY in marks:
            kind, default = kind | None, None
        found.append((name, kind, default))
    return found


def _type_of(annotation: Any) -> Any:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return strawberry.ID if Marker.ID in parts else _type_of(parts[0])
    if origin in (Union, UnionType):
        (member,) = (part for part in parts if part is not NoneType)
        return _type_of(member)
    if origin is list:
        return list[_type_of(parts[0])]  # type: ignore[misc]
    if annotation is Any or origin is dict:
        return JSON
    return input_type(annotation) if issubclass(annotation, Input) else annotation


def _sent(value: Any) -> Any:
    """Strawberry's input objects as mappings, without the fields that the caller left out."""
    fields = value if isinstance(value, dict) else vars(value)
    return {
        name: _sent(item) if is_dataclass(item) else item
        for name, item in fields.items()
        if item is not strawberry.UNSET
    }
