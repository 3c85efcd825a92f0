"""Server-sent events, as graphql-sse's distinct-connections mode frames them."""

from rostra.models.engine.log import Cursor


class ServerSentEvents:
    content_type = b"text/event-stream; charset=utf-8"
    heartbeat = b":\n\n"
    closing = b"event: complete\ndata:\n\n"

    def opening(self, start: Cursor | None) -> bytes:
        """With the id, an EventSource cut off before its first event still misses nothing."""
        return b"retry: 1000\n" + _id(start) + b"\n"

    def result(self, payload: bytes, cursor: Cursor | None) -> bytes:
        return b"event: next\n%bdata: %b\n\n" % (_id(cursor), payload)

    def failure(self, errors: bytes) -> bytes:
        return self.result(b'{"errors":%b}' % errors, None)


def _id(cursor: Cursor | None) -> bytes:
    return f"id: {cursor}\n".encode() if cursor else b""
