"""Answering a repeated read from the cache."""

from collections.abc import Hashable

from starlette.requests import Request
from starlette.types import Send

from rostra.caches.answers import dependencies_of
from rostra.gateway import RequestContext
from rostra.http.messages import Answer


class Read:
    """`question` is all of the request that its answer depends on, the caller aside."""

    def __init__(self, request: Request, ctx: RequestContext, *question: str | bytes) -> None:
        self._request = request
        self._ctx = ctx
        self._key: Hashable = (ctx.caller.key_hash, *question)
        self._size = sum(map(len, question))

    async def repeat(self, send: Send) -> bool:
        """Sends the kept answer, if there is one and the log has not outdated it."""
        if kept := self._ctx.gateway.answers.get(self._key):
            await self._send(kept[0], send)
        return bool(kept)

    async def answer(self, answer: Answer, send: Send, *, within_topics: bool) -> None:
        """Keeps a successful answer, and sends it."""
        ctx = self._ctx
        if self._request.method != "POST":
            answer = answer.tagged()
        if dependencies := dependencies_of(ctx, ctx.version, within_topics=within_topics):
            ctx.gateway.answers.put(self._key, answer, dependencies, self._size + len(answer.body))
        await self._send(answer, send)

    async def _send(self, answer: Answer, send: Send) -> None:
        self._request.scope["state"]["read"] = True
        answer = answer.unless_known(self._request.headers.get("if-none-match"))
        await answer.send(send)
