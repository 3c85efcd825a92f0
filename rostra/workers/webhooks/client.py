"""Posting one signed message. This is slow to import, so it waits for the first webhook."""

import os
import socket
from datetime import UTC, datetime
from ipaddress import ip_address

import aiohttp
import standardwebhooks
from yarl import URL

from rostra.resolvers.events import addresses

ANSWER_SECONDS = 15
_IDLE_SECONDS = 4  # less than most servers keep a connection, so that they never close it first


class _NotAllowed(OSError):
    pass


class Client:
    def __init__(self, allowed: addresses.Networks) -> None:
        self._allowed = allowed
        self._session = aiohttp.ClientSession(
            # With a limit on connections, hanging receivers would keep the others waiting.
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=_IDLE_SECONDS, socket_factory=self._socket
            ),
            timeout=aiohttp.ClientTimeout(total=ANSWER_SECONDS, ceil_threshold=ANSWER_SECONDS + 1),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"Content-Type": "application/json", "User-Agent": "Rostra"},
            auto_decompress=False,
            read_bufsize=4096,  # of an answer's body, which is never read
        )

    async def close(self) -> None:
        await self._session.close()

    async def post(self, url: str, secret: str, id: str, body: bytes) -> str | None:
        """Says what went wrong, if anything. That never quotes the URL or the receiver."""
        now = datetime.now(UTC)
        headers = {
            "webhook-id": id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": standardwebhooks.Webhook(secret).sign(id, now, body),
        }
        try:
            async with self._session.post(
                URL(url, encoded=True), data=body, headers=headers, allow_redirects=False
            ) as response:
                return _fault_of(response.status)
        except TimeoutError:
            return f"The receiver did not answer within {ANSWER_SECONDS} seconds."
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return _described(error)

    def _socket(self, info: aiohttp.AddrInfoType) -> socket.socket:
        """Judges the very address that is about to be connected to, whatever DNS said before."""
        family, kind, protocol, _, address = info
        if not addresses.may_reach(ip_address(address[0]), self._allowed):
            raise _NotAllowed
        return socket.socket(family, kind, protocol)


def _fault_of(status: int) -> str | None:
    if 200 <= status < 300:
        return None
    advice = " Redirects are not followed." if 300 <= status < 400 else ""
    return f"The receiver answered {status}.{advice}"


def _described(error: Exception) -> str:
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return "The receiver's certificate is not trusted, or is not for its name."
        case aiohttp.ClientSSLError():
            return "The TLS handshake with the receiver failed."
        case aiohttp.ClientConnectorDNSError():
            return "The receiver's name could not be looked up."
        case aiohttp.ClientConnectorError(os_error=_NotAllowed()):
            return "The receiver's address is neither public nor in ROSTRA_WEBHOOK_NETWORKS."
        case OSError(errno=int(number)):
            return f"The connection to the receiver failed: {os.strerror(number)}."
        case aiohttp.ClientConnectionError():
            return "The connection to the receiver failed before it answered."
    return "The receiver did not answer in HTTP."
