"""Answering a repeated read from the cache."""

from collections.abc import Hashable

from starlette.types import Send

from rostra.caches.answers import dependencies_of
from rostra.gateway import RequestContext
from rostra.http.messages import Answer, Request
from rostra.http.shortcuts import Repeat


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
            answer, dependencies, _ = kept
            sent = await self._send(answer, send)
            self._request.scope["state"]["repeat"] = Repeat(self._ctx, dependencies, sent.body)
        return bool(kept)

    async def answer(self, answer: Answer, send: Send, *, within_topics: bool) -> None:
        """Keeps a successful answer, and sends it."""
        ctx = self._ctx
        if self._request.method != "POST":
            answer = answer.tagged()
        if dependencies := dependencies_of(ctx, ctx.version, within_topics=within_topics):
            ctx.gateway.answers.put(self._key, answer, dependencies, self._size + len(answer.body))
        await self._send(answer, send)

    async def _send(self, answer: Answer, send: Send) -> Answer:
        self._request.scope["state"]["read"] = True
        answer = answer.unless_known(self._request.header(b"if-none-match"))
        await answer.send(send)
        return answer
