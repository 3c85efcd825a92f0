"""What running an operation gives, and how a field's failure spreads through it."""

import io
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from graphql import GraphQLError

from rostra.allowance.meter import MAX_BYTES, Meter
from rostra.errors import RostraError
from rostra.schema.execution import encoding
from rostra.schema.execution.errors import Formatted, formatted
from rostra.schema.execution.plans import Field

MAX_ERRORS = 100
# While it is encoded: in its string, in that string's UTF-8, and in the answer.
_BYTES_A_CHARACTER = 4


@dataclass
class Result:
    data: dict[str, Any] | None
    errors: list[Formatted] = field(default_factory=list)
    causes: list[RostraError] = field(default_factory=list)
    extensions: dict[str, Any] | None = None
    size: int = 0  # roughly, in bytes

    def without_data(self) -> "Result":
        return replace(self, data=None)

    def encoded(self) -> bytes:
        return encoding.whole(self._response())

    async def encoded_in_turns(self, meter: Meter) -> bytes:
        if self.size <= encoding.PIECE_BYTES:
            return self.encoded()
        held = min(_BYTES_A_CHARACTER * self.size, MAX_BYTES)
        with meter.account.holding(held), io.BytesIO() as text:
            for piece in encoding.pieces(self._response(), self.size):
                text.write(piece)
                if meter.is_due():
                    await meter.pace()
            return text.getvalue()

    def _response(self) -> dict[str, Any]:
        whole: dict[str, Any] = {"errors": self.errors} if self.errors else {}
        whole["data"] = self.data
        if self.extensions:
            whole["extensions"] = self.extensions
        return whole


class Failure(NamedTuple):
    """Stands in the response for a field that raised, until it is `settled`."""

    error: RostraError
    field: Field


class Required(NamedTuple):
    """Marks a non-null place above or beside a failure."""

    value: Any


class _Nulled(Exception):
    pass


def settled(data: dict[str, Any], size: int = 0) -> Result:
    result = Result(None, size=size)
    result.data = _settle(data, [], result)
    return result


def _settle(value: Any, path: list[str | int], result: Result) -> Any:
    """Turns failures into errors, and nulls each one's nearest nullable place."""
    try:
        match value:
            case Failure(error, failed):
                if len(result.errors) < MAX_ERRORS:
                    where = GraphQLError("", failed.nodes, path=path).formatted
                    result.errors += [{**where, **each} for each in formatted(error)]
                result.causes.append(error)
                return None
            case dict():
                return {key: _settle_part(v, [*path, key], result) for key, v in value.items()}
            case list():
                return [_settle_part(v, [*path, i], result) for i, v in enumerate(value)]
    except _Nulled:
        return None
    return value


def _settle_part(value: Any, path: list[str | int], result: Result) -> Any:
    required = isinstance(value, Required)
    settled = _settle(value.value if required else value, path, result)
    if required and settled is None:
        raise _Nulled
    return settled
