"""The process's log: one line for each record, on standard error, never holding a key."""

import json
import logging
import re
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Literal

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_KEY = re.compile(r"(?<![A-Za-z0-9])(ada_|sys_|shr_)[\w-]{16,}")
_BEARER = re.compile(r"(Bearer )[\w.~+/=-]{8,}", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(://[^\s:/@]*:)[^\s/]+(?=@)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def configure(log_format: Literal["json", "text"]) -> None:
    """Leaves the handlers to a program that has set its own."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if log_format == "json" else TextFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("rostra").setLevel(logging.INFO)
    logging.captureWarnings(True)


def without_query(record: logging.LogRecord) -> bool:
    """A filter for uvicorn's access log, since a query may hold a sign-in token."""
    if isinstance(record.args, tuple):
        record.args = tuple(x.partition("?")[0] if isinstance(x, str) else x for x in record.args)
    return True


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record, self))


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record, self)
        request = f" [{fields['request_id']}]" if "request_id" in fields else ""
        line = f"{fields['time']} {fields['level'].upper()}{request} {fields['message']}"
        # Only a record starts at the margin, so a caller's text cannot pose as one.
        lines = [line, *fields.get("exception", "").splitlines()]
        return "\n    ".join(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], x) for x in lines)


def _fields(record: logging.LogRecord, formatter: logging.Formatter) -> dict[str, str]:
    fields = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": _without_secrets(record.getMessage()),
    }
    if request := request_id.get():
        fields["request_id"] = request
    if record.exc_info:
        fields["exception"] = _without_secrets(formatter.formatException(record.exc_info))
    return fields


def _without_secrets(text: str) -> str:
    """Rostra logs no secret on purpose, but a library's error may quote its input."""
    for secret in (_BEARER, _KEY, _URL_PASSWORD):
        text = secret.sub(r"\1***", text)
    return text
