"""Answering a repeated read from the cache."""

from starlette.types import Scope, Send

from rostra.allowance.accounts import Account
from rostra.caches.answers import AnswerCache, dependencies_of
from rostra.gateway import Gateway, RequestContext
from rostra.http.compression import KeptBody
from rostra.http.messages import Answer, caching_headers
from rostra.resolvers.core.callers import Caller


class Read:
    """`question` is all of the request that its answer depends on, the caller aside."""

    def __init__(
        self, scope: Scope, caller: Caller, account: Account, *question: str | bytes
    ) -> None:
        self._scope = scope
        self._caller = caller
        self._account = account
        self._question = question

    def kept(self, answers: AnswerCache[Answer]) -> Answer | None:
        """The kept answer, if there is one and the log has not outdated it."""
        question = self._question
        return answers.get(question) or answers.get((self._caller.key_hash, question))

    async def confirmed(self, gateway: Gateway, key: str | None) -> Answer | None:
        """`kept`, for a request whose caller was presumed. With no answer, it still is."""
        answers = gateway.answers
        if (answer := self.kept(answers)) is None:
            return None
        version = answers.version
        await gateway.confirm(key)
        return answer if version == answers.version else self.kept(answers)

    async def keep(
        self, ctx: RequestContext, answer: Answer, *, within_topics: bool, is_shared: bool
    ) -> Answer:
        """An answer `is_shared` if every reader of its topics gets the same."""
        if self._scope["method"] != "POST":
            with self._account.holding(len(answer.body)):
                answer = await answer.tagged()
        dependencies = dependencies_of(ctx, ctx.version, within_topics=within_topics)
        size = sum(map(len, self._question)) + len(answer.body) * 3 // 2  # with its gzip
        if dependencies and ctx.gateway.answers.would_keep(dependencies, size):
            is_public = is_shared and not ctx.read_private
            key = self._question if is_public else (self._caller.key_hash, self._question)
            answer = answer._replace(body=KeptBody(answer.body))
            ctx.gateway.answers.put(key, answer, dependencies, size)
        return answer

    async def send(self, answer: Answer, send: Send, if_none_match: str | None) -> None:
        self._scope["state"]["read"] = True
        answer = Answer(200, answer.headers + caching_headers(self._caller), answer.body)
        if if_none_match:
            answer = answer.unless_known(if_none_match)
        await answer.send(send, self._account)
