"""A tool's arguments: the JSON Schema of a resolver's input, and reading what a model sends.

The schemas suit the strictest clients: they have no references and no open objects, so free-form
JSON travels as text. Enumerations go by name, as in the other APIs.
"""

from datetime import datetime
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import orjson
from pydantic.fields import FieldInfo

from rostra.errors import BadInput
from rostra.http.documents import parse_json
from rostra.resolvers.core.inputs import HIDDEN, Input, Limit, marks_of

In = TypeVar("In", bound=Input)
Schema = dict[str, Any]

_SCALARS: dict[Any, Schema] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    bool: {"type": "boolean"},
    datetime: {"type": "string", "format": "date-time"},
    Any: {"type": "string"},
}


def schema_of(model: type[Input]) -> Schema:
    fields = _fields(model)
    return {
        "type": "object",
        "properties": {name: _property(model, name, field) for name, field in fields.items()},
        "required": [name for name, field in fields.items() if field.is_required()],
        "additionalProperties": False,
    }


def nullable(schema: Schema, description: str) -> Schema:
    """A strict client must send every argument, so null stands for leaving one out."""
    return {"anyOf": [schema, {"type": "null"}], "description": description}


def parse(model: type[In], sent: dict[str, Any]) -> In:
    return model.parse(_read(model, sent, ()))


def _fields(model: type[Input]) -> dict[str, FieldInfo]:
    fields = model.model_fields.items()
    return {name: f for name, f in fields if HIDDEN not in marks_of(f.rebuild_annotation())}


def _bare(annotation: Any) -> Any:
    """Without its marks, and without None."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation


def _property(model: type[Input], name: str, field: FieldInfo) -> Schema:
    annotation, description = field.rebuild_annotation(), model.describe(name)
    if _bare(annotation) is Any:
        description += " As JSON text."
    if field.is_required():
        return _schema(annotation) | {"description": description}
    if default := field.default:
        shown = default.name if isinstance(default, Enum) else orjson.dumps(default).decode()
        description += f" By default {shown}."
    return nullable(_schema(annotation), description)


def _schema(annotation: Any) -> Schema:
    kind = _bare(annotation)
    limits = [mark.keywords for mark in marks_of(annotation) if isinstance(mark, Limit)]
    if get_origin(kind) is list:
        schema = {"type": "array", "items": _schema(*get_args(kind))}
    elif kind in _SCALARS:
        schema = _SCALARS[kind]
    elif issubclass(kind, Enum):
        schema = {"type": "string", "enum": list(kind.__members__)}
    else:
        schema = schema_of(kind)
    return schema | (limits[0] if limits else {})


def _read(annotation: Any, value: Any, path: tuple[str, ...]) -> Any:
    """Turns what the schema asked for into what the input takes, which then checks it."""
    kind, field = _bare(annotation), ".".join(path)
    if get_origin(kind) is list:
        if not isinstance(value, list):
            raise BadInput("Must be a list.", field=field)
        (item,) = get_args(kind)
        return [_read(item, each, (*path, str(number))) for number, each in enumerate(value)]
    if kind is Any and isinstance(value, str):
        try:
            return parse_json(value, "This")
        except BadInput as error:
            raise BadInput(error.message, field=field) from None
    if kind is int and isinstance(value, str | bool):
        raise BadInput("Must be a whole number.", field=field)
    if kind in _SCALARS:
        return value
    if issubclass(kind, Enum):
        if (member := kind.__members__.get(str(value).upper())) is None:
            raise BadInput(f"Must be one of {', '.join(kind.__members__)}.", field=field)
        return member
    if not isinstance(value, dict):
        raise BadInput("Must be an object.", field=field)
    fields = _fields(kind)
    if (unknown := next((name for name in value if name not in fields), None)) is not None:
        known = ", ".join(fields)
        raise BadInput(f"Is not an argument. Use {known}.", field=".".join((*path, unknown)))
    return {
        name: _read(fields[name].annotation, each, (*path, name))
        for name, each in value.items()
        if each is not None
    }
