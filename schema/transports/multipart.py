"""Apollo's multipart subscriptions."""

from rostra.models.engine.log import Cursor


def _part(body: bytes) -> bytes:
    """Ends with the boundary, since a client only yields a part once it has seen that."""
    return b"\r\nContent-Type: application/json\r\n\r\n%b\r\n--graphql" % body


class Multipart:
    content_type = b'multipart/mixed; boundary="graphql"; subscriptionSpec="1.0"'
    heartbeat = _part(b"{}")
    closing = b"--\r\n"

    def opening(self, start: Cursor | None) -> bytes:
        return b"\r\n--graphql" + self.heartbeat

    def result(self, payload: bytes, cursor: Cursor | None) -> bytes:
        return _part(b'{"payload":%b}' % payload)

    def failure(self, errors: bytes) -> bytes:
        return _part(b'{"payload":null,"errors":%b}' % errors)
