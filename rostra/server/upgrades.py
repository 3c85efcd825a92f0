"""Serving a request that offers an upgrade, such as to h2c, as plain HTTP/1.1."""

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class DeclinesUpgrades(HttpToolsProtocol):
    """The parser skips such a request's body, and would then read it as the next request.

    So the head is parsed again without the offer, followed by whatever came after it.
    """

    _is_declining = False

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data:
            try:
                return self.parser.feed_data(data)
            except HttpParserError:
                self.logger.warning(message := "Invalid HTTP request received.")
                return self.send_400_response(message)
            except HttpParserUpgrade as upgrade:
                if not self._is_declining:
                    return self.handle_websocket_upgrade()
                data = self._head_without_offer() + data[upgrade.args[0] :]
                self.parser = HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)

    def on_headers_complete(self) -> None:
        if self.parser.get_method() == b"CONNECT":  # an upgrade with no header to remove
            raise ValueError("Rostra is not a proxy")
        self._is_declining = self.parser.should_upgrade() and not self._should_upgrade()
        if not self._is_declining:
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._is_declining:
            super().on_message_complete()

    def _head_without_offer(self) -> bytes:
        version = self.parser.get_http_version().encode()
        lines = [b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([*lines, b"", b""])
