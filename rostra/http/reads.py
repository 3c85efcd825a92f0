"""Answering a repeated read from the cache."""

from collections.abc import Hashable

from starlette.types import Send

from rostra.gateway import Visit
from rostra.http.messages import Answer, Request
from rostra.http.shortcuts import Repeat
from rostra.subscriptions.answers import basis_of


class Read:
    """`question` is all of the request that its answer depends on, the caller aside."""

    def __init__(self, request: Request, visit: Visit, *question: str | bytes) -> None:
        self._request = request
        self._visit = visit
        self._key: Hashable = (visit.caller.key_hash, *question)
        self._size = sum(map(len, question))

    async def repeat(self, send: Send) -> bool:
        """Sends the kept answer, if there is one and the log has not outdated it."""
        if kept := self._visit.gateway.answers.get(self._key):
            answer, basis, _ = kept
            sent = await self._send(answer, send)
            self._request.scope["state"]["repeat"] = Repeat(self._visit, basis, sent.body)
        return bool(kept)

    async def answer(self, answer: Answer, send: Send, *, within_topics: bool) -> None:
        """Keeps a successful answer, and sends it."""
        visit = self._visit
        if self._request.method != "POST":
            answer = answer.tagged()
        if basis := basis_of(visit, visit.version, within_topics=within_topics):
            visit.gateway.answers.put(self._key, answer, basis, self._size + len(answer.body))
        await self._send(answer, send)

    async def _send(self, answer: Answer, send: Send) -> Answer:
        self._request.scope["state"]["read"] = True
        answer = answer.unless_known(self._request.header(b"if-none-match"))
        await answer.send(send)
        return answer
