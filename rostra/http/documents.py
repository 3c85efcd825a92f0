"""Reading the JSON that callers send."""

import json
from typing import Any

from rostra.errors import BadInput, TooLarge

MAX_DEPTH = 64
MAX_VALUES = 20_000


def parse_json(text: bytes | str, what: str = "The body") -> Any:
    """The standard parser lets NaN and lone surrogates by, so that the error can name a field."""
    try:
        document = json.loads(text)
    except RecursionError:
        raise _too_deep(what) from None
    except ValueError as error:
        raise BadInput(f"{what} is not JSON in UTF-8: {error}.") from None
    level, count = [document], 0
    for _ in range(MAX_DEPTH):
        containers = [value for value in level if isinstance(value, dict | list)]
        if not containers:
            return document
        if (count := count + sum(map(len, containers))) > MAX_VALUES:
            raise TooLarge(f"{what} is past the limit of {MAX_VALUES:,} JSON values. Send less.")
        level = [v for each in containers for v in (each.values() if type(each) is dict else each)]
    raise _too_deep(what)


def _too_deep(what: str) -> TooLarge:
    return TooLarge(f"{what} is past the limit of {MAX_DEPTH} levels of JSON nesting.")
