"""The one model client, for any endpoint that speaks OpenAI's chat completions."""

import asyncio
import math
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, Self

import openai
from pydantic import BaseModel, Field, ValidationError

from rostra.client.graphql import Json, proxy_for
from rostra.client.terminal import Notify
from rostra.runner import answers, quirks
from rostra.runner.model_settings import ModelSettings
from rostra.runner.quirks import Quirks, Wording
from rostra.runner.slots import Slots
from rostra.runner.spending import CHARACTERS_A_TOKEN, Usage

RETRY_DELAYS = (0.5, 1, 2, 4, 8)
RATE_LIMIT_SECONDS = 300  # how long a model may be rate limited, with no answer to any call
FAILURES_BEFORE_GIVING_UP = 3  # calls in a row, each with all its retries
FIRST_CALL_SECONDS = 1.0
# Values of finish_reason. Those of a whole answer vary more: stop, eos, end_turn and others.
OUT_OF_TOKENS = ("length", "max_tokens", "model_length")
INTERRUPTED = ("content_filter", "error", "abort", "insufficient_system_resource")


class ModelFailed(Exception):
    """One call failed for good. The message names the model and the cause."""


class ModelUnusable(ModelFailed):
    """No call can succeed until someone changes a key, a name, an address or a quota."""


class Answer(NamedTuple):
    text: str
    """Without the reasoning that is marked as such, so it may be empty."""
    usage: Usage
    cut_off_by: str | None
    """The finish_reason of an unfinished answer, whose text may be reasoning with no mark yet."""


class _Part(BaseModel):
    type: str = ""
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0)
    completion_tokens: int | None = Field(None, ge=0)
    total_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class _Passing(Exception):
    """A failure that may pass."""

    def __init__(self, cause: str, *, after: float | None = None, limited: bool = False) -> None:
        super().__init__(cause)
        self.after, self.limited = after, limited


class Model:
    """One model at one endpoint. All who call it share its slots."""

    def __init__(self, name: str, settings: ModelSettings, known: Quirks, notify: Notify) -> None:
        self.name, self.settings = name, settings
        self.given_up: str | None = None
        """Why no more calls are made, if that is so."""
        self._notify = notify
        self._key = settings.key()
        self._slots = Slots(settings.concurrency)
        self._known = known
        self._answered_at = self._paused_until = 0.0
        self._failures = 0

    async def __aenter__(self) -> Self:
        url = self.settings.url
        http = openai.DefaultAioHttpClient(
            follow_redirects=False, trust_env=False, proxy=proxy_for(url)
        )
        with _openai_variables(visible=self.settings.is_openai and not self.settings.key_env):
            self._client = openai.AsyncOpenAI(
                base_url=url, api_key=self._key or "none", max_retries=0, http_client=http
            )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def complete(
        self, messages: list[Json], schema: Json | None = None, rank: int = 0
    ) -> Answer:
        # Refusals come quickly. Waiting a moment for the first call of each kind lets one call
        # meet them, and not one in every slot.
        kind = schema is not None
        if first := self._known.first_calls.get(kind):
            with suppress(TimeoutError):
                # Not `wait_for`, which on Python 3.11 can swallow the cancellation of a Ctrl-C.
                async with asyncio.timeout(FIRST_CALL_SECONDS):
                    await first.wait()
            return await self._with_retries(messages, schema, rank)
        first = self._known.first_calls[kind] = asyncio.Event()
        try:
            return await self._with_retries(messages, schema, rank)
        finally:
            first.set()

    async def _with_retries(self, messages: list[Json], schema: Json | None, rank: int) -> Answer:
        began, delays = time.monotonic(), iter(RETRY_DELAYS)
        while True:
            try:
                async with self._slots.hold(rank):
                    return await self._call(messages, schema)
            except _Passing as failure:
                delay = next(delays, None)
                if failure.limited or failure.after:
                    delay = self._pause(failure, delay, since=max(began, self._answered_at))
                if delay is None:
                    self._failures += 1
                    lasting = self._failures >= FAILURES_BEFORE_GIVING_UP
                    raise self._failure(str(failure), give_up=lasting) from None
            await asyncio.sleep(delay * random.uniform(1, 1.25))

    def _pause(self, failure: _Passing, delay: float | None, since: float) -> float:
        """The endpoint asked for a wait, which holds for every call to this model."""
        seconds, now = failure.after or delay or RETRY_DELAYS[-1], time.monotonic()
        if now + seconds > since + RATE_LIMIT_SECONDS:
            raise self._failure(f"{failure} (the wait is {seconds:,.0f} s)", give_up=True)
        if now > self._paused_until and seconds > RETRY_DELAYS[2]:
            self._notify(f"Waiting {seconds:.0f} s for {self.name}: {self._shown(str(failure))}")
        self._paused_until = max(self._paused_until, now + seconds)
        return 0

    async def _call(self, messages: list[Json], schema: Json | None) -> Answer:
        while (pause := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        while not self.given_up:
            used = self._known.wording
            request = used.request(messages, schema, self.settings.max_tokens)
            body = {"model": self.settings.model, **self.settings.params, **request}
            try:
                # `chat.completions.create` would refuse a provider's own parameters.
                reply = await self._client.post("/chat/completions", body=body, cast_to=object)
            except openai.APIStatusError as error:
                adapted = self._adapt(error, used, request)
                if self._known.wording == used:  # unless another call has learned more meanwhile
                    self._known.wording = adapted
            except openai.APIConnectionError as error:
                cause = str(error.__cause__ or "") or error.message
                raise _Passing(f"no answer from {self.settings.url}: {cause}") from None
            except ValueError:
                raise _Passing(f"{self.settings.url} sent JSON that cannot be read") from None
            else:
                answer = self._read(reply, messages)
                self._known.format_works |= schema is not None
                return answer
        raise ModelFailed(self.given_up)

    def _adapt(self, error: openai.APIStatusError, used: Wording, request: Json) -> Wording:
        """Another wording of a refused request. If there is none, this raises the cause."""
        status, text = error.status_code, error.response.text
        said = f"HTTP {status}: {_message_in(error.body) or text}"
        if status == 402 or quirks.OUT_OF_QUOTA.search(text):
            raise self._unusable(f"out of quota. {said}")
        if status == 429:
            raise _Passing(f"rate limited. {said}", after=_retry_after(error), limited=True)
        if status == 401:
            sent = "its key was refused" if self._key else "it needs a key, and none is set for it"
            raise self._unusable(f"{sent}. {said}")
        if status == 413 or quirks.TOO_LONG.search(text):
            raise self._failure(f"the transcript is too long for it. {said}")
        if adapted := used.after(text, request):
            return adapted
        if status >= 500 or status in (408, 409):
            raise _Passing(said, after=_retry_after(error))
        if status in (400, 422) and "response_format" in request and not self._known.format_works:
            return used.with_plainer_format()
        if status in (404, 405) or status < 400:
            advice = f"check its name and its address, {self.settings.url}"
            raise self._unusable(f"{advice}. {said}")
        raise self._failure(said)

    def _read(self, reply: object, messages: list[Json]) -> Answer:
        try:
            completion = _Completion.model_validate(reply)
        except ValidationError:
            # Some routers report their provider's failure with a status of 200.
            said = _message_in(reply) or "its answer is not a chat completion"
            raise _Passing(f"{self.settings.url}: {said}") from None
        self._answered_at, self._failures = time.monotonic(), 0
        choice = completion.choices[0]
        written = choice.message.content or ""
        if isinstance(written, list):
            written = "".join(part.text for part in written if part.type == "text")
        asked = sum(len(message["content"]) for message in messages)
        usage = self._usage(completion.usage or _Usage.model_validate({}), asked, len(written))
        reason = (choice.finish_reason or "").lower()
        cut_off_by = reason if reason in (*OUT_OF_TOKENS, *INTERRUPTED) else None
        text = answers.without_reasoning(written)
        if answers.starts_inside_reasoning(written):
            self._known.starts_inside_reasoning = True
        elif cut_off_by and self._known.starts_inside_reasoning:
            text = ""
        return Answer(text, usage, cut_off_by)

    def _usage(self, reported: _Usage, asked: int, written: int) -> Usage:
        if reported.prompt_tokens is None:
            if not self._known.omits_usage:
                self._known.omits_usage = True
                self._notify(f"{self.name} reports no token counts, so they are estimated.")
            return Usage(*(math.ceil(length / CHARACTERS_A_TOKEN) for length in (asked, written)))
        # Some providers count reasoning only in the total.
        rest = (reported.total_tokens or 0) - reported.prompt_tokens
        return Usage(reported.prompt_tokens, max(reported.completion_tokens or 0, rest))

    def _failure(self, cause: str, *, give_up: bool = False) -> ModelFailed:
        message = f"{self.name}: {self._shown(cause)}"
        if give_up and not self.given_up:
            self.given_up = message
        return ModelFailed(message)

    def _unusable(self, cause: str) -> ModelUnusable:
        return ModelUnusable(*self._failure(cause, give_up=True).args)

    def _shown(self, text: str) -> str:
        """An endpoint may quote the key back, or send a whole page."""
        return " ".join((text.replace(self._key, "…") if self._key else text).split())[:400]


@contextmanager
def _openai_variables(*, visible: bool) -> Iterator[None]:
    """The package turns OPENAI_* variables into headers, which are meant for one endpoint only."""
    names = [] if visible else [name for name in os.environ if name.startswith("OPENAI_")]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _message_in(body: Any) -> str | None:
    match body:
        case [inner] | {"error": inner} | {"message": inner} | {"detail": inner}:
            return inner if isinstance(inner, str) else _message_in(inner)
    return None


def _retry_after(error: openai.APIStatusError) -> float | None:
    """The header holds seconds or a date."""
    value = error.response.headers.get("Retry-After", "")
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
    return seconds if seconds > 0 else None
