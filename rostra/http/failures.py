"""What a caller is told of an exception."""

import logging

from rostra.errors import Internal, RostraError
from rostra.logs import request_id

log = logging.getLogger(__name__)


def public_error(error: Exception) -> RostraError:
    """The error itself if it was meant for the caller. Anything else is logged, and hidden."""
    if isinstance(error, RostraError):
        return error
    log.error("Unexpected error", exc_info=error)
    return Internal(f"Rostra failed. Give its operator this request id: {request_id.get()}.")


def printable(message: str) -> str:
    """A message may quote the caller's text: of any length, and not always valid Unicode."""
    return message[:4000].encode(errors="backslashreplace").decode()
