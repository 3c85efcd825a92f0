"""A receiver on loopback, and what a key does with its webhooks."""

import asyncio
from typing import NamedTuple

from aiohttp import web
from standardwebhooks import Webhook

from tests.support import free_port, until
from tests.support.streams import POSTS

LOOPBACK = {"webhook_networks": "127.0.0.1"}
HANG = "hang"
FIELDS = "id url subscription cursor failures lastError nextAttemptAt paused"


class Attempt(NamedTuple):
    path: str
    headers: dict
    body: bytes
    answer: int | str


class Receiver:
    """Answers each path with `answers[path]`: a status or HANG, or a function that gives one."""

    def __init__(self, tls=None):
        self.port, self.tls = free_port(), tls
        self.answers, self.attempts = {}, []

    def url(self, path="/", host="127.0.0.1"):
        return f"{'https' if self.tls else 'http'}://{host}:{self.port}{path}"

    async def __aenter__(self):
        server = web.Server(self._answer, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "localhost", self.port, ssl_context=self.tls).start()
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _answer(self, request):
        body, answer = await request.content.read(), self.answers.get(request.path, 204)
        answer = answer() if callable(answer) else answer
        self.attempts.append(Attempt(request.raw_path, dict(request.headers), body, answer))
        if answer == HANG:
            await asyncio.Future()
        return web.Response(status=answer, headers={"Location": self.url("/elsewhere")})


class Hook:
    def __init__(self, caller, receiver, path, issued):
        self.caller, self.receiver, self.path = caller, receiver, path
        self.id, self.secret = issued["webhook"]["id"], issued["secret"]

    @property
    def attempts(self):
        return [attempt for attempt in self.receiver.attempts if attempt.path == self.path]

    def answer(self, answer):
        self.receiver.answers[self.path] = answer

    def value(self, attempt):
        """The root field's value, once the signature is verified."""
        (value,) = Webhook(self.secret).verify(attempt.body, attempt.headers)["data"].values()
        return value

    @property
    def accepted(self):
        return [self.value(attempt) for attempt in self.attempts if attempt.answer == 204]

    async def ids(self, count):
        await until(lambda: len(self.accepted) >= count)
        return [value["id"] for value in self.accepted]

    async def state(self):
        return next(each for each in await listed(self.caller) if each["id"] == self.id)

    async def reaches(self, condition):
        async def state_if_reached():
            return condition(state := await self.state()) and state

        return await until(state_if_reached)

    async def fails(self):
        return await self.reaches(lambda state: state["failures"])

    async def retry(self):
        query = f"mutation ($id: ID!) {{ retryWebhook(id: $id) {{ {FIELDS} }} }}"
        return await self.caller.one(query, id=self.id)

    async def delete(self):
        return await self.caller.one("mutation ($id: ID!) { deleteWebhook(id: $id) }", id=self.id)


async def create(caller, receiver, path="/", subscription=POSTS, url=None, **variables):
    input = {"url": url or receiver.url(path), "subscription": subscription, "variables": variables}
    return Hook(caller, receiver, path, await create_from(caller, input))


async def create_from(caller, input):
    query = "mutation ($i: WebhookInput!) { createWebhook(input: $i) { webhook { id } secret } }"
    return await caller.one(query, i=input)


async def listed(caller):
    return await caller.one(f"{{ webhooks {{ {FIELDS} }} }}")
