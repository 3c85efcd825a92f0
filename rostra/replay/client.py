"""A GraphQL client that outlasts rate limits and short outages."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

import httpx

RETRY_DELAYS = (0.25, 0.5, 1, 2, 4, 8, 15)


class Refused(Exception):
    """The gateway turned one request down. The replay can go on without it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Stopped(Exception):
    """The replay cannot go on."""


class Client:
    def __init__(self, http: httpx.Client, url: str, wait: Callable[[float, str], None]) -> None:
        self._http = http
        self._wait = wait
        self._reached = False
        self.url = url.rstrip("/").removesuffix("/graphql")

    def call(self, key: str, document: str, **variables: Any) -> Any:
        """The value of the document's one root field."""
        # Every attempt bears the same key, so a write whose answer was lost is not made twice.
        headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": str(uuid4())}
        body = {"query": document, "variables": variables}
        delays = iter(RETRY_DELAYS)
        while True:
            try:
                return self._attempt(body, headers)
            except _Limited as limited:
                self._wait(limited.seconds, "rate limited")
            except _Failed as failure:
                # Before the first answer, a mistyped address is likelier than an outage.
                delay = next(delays, None) if self._reached else None
                if delay is None:
                    raise Stopped(f"No answer from {self.url}: {failure}") from failure
                self._wait(delay, str(failure))

    def _attempt(self, body: dict[str, Any], headers: dict[str, str]) -> Any:
        try:
            response = self._http.post(f"{self.url}/graphql", json=body, headers=headers)
        except (httpx.TransportError, httpx.InvalidURL) as cause:
            raise _Failed(str(cause) or type(cause).__name__) from cause
        answer = _graphql_answer(response)
        error = (answer.get("errors") or [{}])[0]
        code = error.get("extensions", {}).get("code")
        if response.status_code == 429 or code == "RATE_LIMITED":
            seconds = response.headers.get("Retry-After", "")
            raise _Limited(int(seconds) if seconds.isdecimal() else 1)
        if response.is_server_error or code in ("UNAVAILABLE", "INTERNAL"):
            raise _Failed(error.get("message", f"HTTP {response.status_code}"))
        if response.status_code == 413:
            raise Refused("TOO_LARGE", error.get("message", "The request is too large."))
        if not answer:
            raise Stopped(f"{self.url} is not a Rostra gateway (HTTP {response.status_code}).")
        self._reached = True
        if code == "UNAUTHENTICATED":
            raise Stopped(error["message"])
        if error:
            raise Refused(code, error["message"])
        (value,) = answer["data"].values()
        return value


class _Failed(Exception):
    pass


class _Limited(Exception):
    def __init__(self, seconds: int) -> None:
        self.seconds = max(seconds, 1)


def _graphql_answer(response: httpx.Response) -> dict[str, Any]:
    """Empty when something else answered, such as a proxy with its own error page."""
    try:
        answer = response.json()
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) and answer.keys() & {"data", "errors"} else {}
