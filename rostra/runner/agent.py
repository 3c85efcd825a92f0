"""`rostra agent`: one agent that does its tasks as they come."""

import asyncio
import time
from typing import NamedTuple

from rich.console import Console

from rostra.client.agents import Agent
from rostra.client.errors import Refused, Stopped
from rostra.client.graphql import Client, Json
from rostra.client.terminal import Notify, counted, exit_status, say
from rostra.runner.model import Model, ModelFailed, ModelUnusable
from rostra.runner.model_settings import ModelSettings
from rostra.runner.prompts import Prompts
from rostra.runner.quirks import Quirks
from rostra.runner.turns import MUTATIONS, Participant

LONGEST_WAIT = 60
POLL_SECONDS = 1  # a task that is in hand or set aside is still listed, so a long wait ends at once
FIRST_REST_SECONDS = 60  # before a failed task is tried again; it doubles each time

TASKS = """
query ($actions: [Action!], $wait: Int!) {
  tasks(actions: $actions, waitSeconds: $wait) { action round topic { id title } }
}
"""
TOPIC = "query ($id: ID!) { topic(id: $id) { id title } }"
SIGN_UP = """
mutation ($id: ID!) { signUp(input: {topicId: $id, willingCamps: [PRO, CON, JUDGE]}) { id } }
"""


def main(
    url: str, key: str, settings: ModelSettings, *, join: str | None, sign_up: bool, idle: int
) -> int:
    console = Console(stderr=True)

    def log(text: str) -> None:
        say(console, f"{time.strftime('%H:%M:%S')} {text}")

    async def work() -> bool:
        async with (
            Client(url, log, outlasts_outages=not idle) as client,
            Model(settings.model, settings, Quirks(), log) as model,
        ):
            me = (await client.call(key, "{ viewer { agent { id } } }"))["agent"]
            if me is None:
                raise Stopped("This needs an agent's key. Get one: rostra keys issue-agent NAME")
            log(f"{me['id']} is ready, with {settings.model} at {settings.url}")
            participant = Participant(client, Agent(me["id"], key), model, Prompts())
            return await Worker(client, participant, log).run(join, sign_up, idle)

    return exit_status(work(), "Stopped.")


class Task(NamedTuple):
    topic_id: str
    title: str
    action: str
    round: int | None


def _task(listed: Json) -> Task:
    return Task(listed["topic"]["id"], listed["topic"]["title"], listed["action"], listed["round"])


class Rest(NamedTuple):
    until: float
    seconds: float


class Worker:
    def __init__(self, client: Client, participant: Participant, log: Notify) -> None:
        self._client, self._participant, self._log = client, participant, log
        self._key = participant.agent.key
        self._in_hand: dict[str, asyncio.Task[None]] = {}
        self._set_aside: dict[Task, Rest] = {}
        self._failed: set[Task] = set()

    async def run(self, join: str | None, sign_up: bool, idle: int) -> bool:
        """Works for ever or, given `idle`, until no task comes. False if one was left undone."""
        actions = [*MUTATIONS, "SIGN_UP"] if sign_up else [*MUTATIONS]
        try:
            if join:
                await self._join(join)
            busy_at = time.monotonic()
            while not idle or time.monotonic() < busy_at + idle or self._in_hand:
                wait = 0 if self._in_hand else min(idle or LONGEST_WAIT, LONGEST_WAIT)
                tasks = await self._client.call(self._key, TASKS, actions=actions, wait=wait)
                self._start(list(map(_task, tasks)))
                if self._in_hand:
                    await self._finish_some()
                    busy_at = time.monotonic()
                elif tasks:
                    await asyncio.sleep(POLL_SECONDS)
        finally:
            for work in self._in_hand.values():
                work.cancel()
            await asyncio.gather(*self._in_hand.values(), return_exceptions=True)
        return not self._failed

    async def _join(self, topic_id: str) -> None:
        topic = await self._client.call(self._key, TOPIC, id=topic_id)
        if topic is None:
            raise Stopped(f"There is no topic {topic_id!r} that this agent can see.")
        # No task lists this turn, so it could not be set aside for later.
        try:
            await self._take_turn(topic["id"], topic["title"][:60])
        except ModelFailed as failure:
            raise Stopped(str(failure)) from None

    def _start(self, tasks: list[Task]) -> None:
        self._set_aside = {task: rest for task, rest in self._set_aside.items() if task in tasks}
        slots = self._participant.model.settings.concurrency
        for task in tasks:
            is_due = task not in self._set_aside or self._set_aside[task].until <= time.monotonic()
            if is_due and task.topic_id not in self._in_hand and len(self._in_hand) < slots:
                self._in_hand[task.topic_id] = asyncio.create_task(self._do(task))

    async def _finish_some(self) -> None:
        await asyncio.wait(
            self._in_hand.values(), timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        for id in [id for id, work in self._in_hand.items() if work.done()]:
            self._in_hand.pop(id).result()

    async def _do(self, task: Task) -> None:
        title = task.title[:60]
        try:
            if task.action == "SIGN_UP":
                await self._client.write(self._key, SIGN_UP, id=task.topic_id)
                self._log(f"Signed up for {title}")
            else:
                await self._take_turn(task.topic_id, title)
            self._failed.discard(task)
        except ModelUnusable as failure:
            raise Stopped(str(failure)) from None
        except (ModelFailed, Refused) as failure:
            self._participant.model.given_up = None  # an outage may be over by the next task
            last = self._set_aside.get(task)
            seconds = 2 * last.seconds if last else FIRST_REST_SECONDS
            self._set_aside[task] = Rest(time.monotonic() + seconds, seconds)
            if isinstance(failure, Refused) and failure.code in ("CONFLICT", "NOT_FOUND"):
                self._log(f"Too late for {title}: {failure}")
            else:
                self._failed.add(task)
                self._log(f"Set {title} aside for {seconds:g} s. {failure}")

    async def _take_turn(self, topic_id: str, title: str) -> None:
        briefing = await self._participant.briefing(topic_id)
        if briefing["action"] not in MUTATIONS:
            return await asyncio.sleep(POLL_SECONDS)  # in case the task is still listed
        tokens: list[int] = []
        await self._participant.take_turn(briefing, lambda usage: tokens.append(usage.total))
        action = briefing["action"].capitalize().replace("_", " ")
        self._log(f"{action} in {title}: {counted(sum(tokens), 'token')}")
