"""Holding a plan's debates: those that are missing, and the rest of those half held."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import count
from typing import NamedTuple

from rostra.client import agents
from rostra.client.errors import KeyRefused, Refused, Stopped
from rostra.client.graphql import Client, Json
from rostra.client.terminal import Notify
from rostra.runner import schedule, spending
from rostra.runner.model import Model, ModelFailed
from rostra.runner.plans import Plan
from rostra.runner.quirks import Quirks
from rostra.runner.records import Record, Records
from rostra.runner.schedule import Debate
from rostra.runner.spending import Ledger, Usage
from rostra.runner.turns import Participant

DEBATES_A_SLOT = 2  # under way at once, so that a slot that falls free finds a turn waiting


class _Running(NamedTuple):
    """A debate that is being held, its place among those started, and what it has cost so far."""

    record: Record
    rank: int
    spent: Ledger


class Run:
    def __init__(self, client: Client, key: str, plan: Plan, notify: Notify) -> None:
        self.plan = plan
        self.records = Records(client, key, plan)
        self.ledger = Ledger(plan)
        self.total = self.finished = self.turns = 0
        self.turns_by_topic: Counter[str] = Counter()
        """Of the debates that are running."""
        self.failures: defaultdict[str, list[Debate]] = defaultdict(list)
        """By their cause."""
        self.on_turn: Callable[[Json, Json], None] = lambda briefing, posted: None
        self._client, self._key, self._notify = client, key, notify
        self._participants: dict[str, Participant] = {}
        self._running, self._ranks = 0, count()
        self._ended = asyncio.Event()
        # What one debate takes of the budget: a guess at first, and then the mean of those held.
        self._typical_share = spending.estimate(plan).share_of_budget / plan.debate_count
        self._measured = 0

    @property
    def failed(self) -> int:
        return sum(map(len, self.failures.values()))

    async def load(self) -> None:
        await agents.require_admin(self._client, self._key)
        await self.records.load()

    @asynccontextmanager
    async def seated(self, debates: Sequence[Debate]) -> AsyncIterator[None]:
        """Checks the plan against what was held, and then takes the run over by re-keying it."""
        outdated = await self.records.outdated(debates)
        self.total, self.finished = len(debates), sum(map(self.records.is_finished, debates))
        async with AsyncExitStack() as stack:
            try:
                await self._take_agents(stack)
                await self._count_earlier_runs()
                for debate in outdated:
                    await self._replace(debate)
                yield
            except KeyRefused as refusal:
                raise Stopped(
                    "This run's keys were replaced or revoked, so it has stopped. Another copy of "
                    f"{self.plan.name!r} may have taken over. The gateway says: {refusal}"
                ) from None

    async def _take_agents(self, stack: AsyncExitStack) -> None:
        plan, tables = self.plan, self.plan.agents
        wanted = [
            agents.NewAgent(id, id.removeprefix(f"{plan.name}/"), plan.models[table].model)
            for id, table in tables.items()
        ]
        try:
            issued = await agents.issue_keys(self._client, self._key, wanted, f"run {plan.name}")
        except Refused as refusal:
            if refusal.code != "CONFLICT":
                raise
            raise Stopped(
                f"An agent named {plan.name}/… exists, and is not this run's to take. Use the key "
                f"that began the run, or give the plan another name. The gateway says: {refusal}"
            ) from None
        known: defaultdict[tuple[str, str], Quirks] = defaultdict(Quirks)
        models = {}
        for table in set(tables.values()):
            settings = plan.models[table]
            model = Model(table, settings, known[settings.url, settings.model], self._notify)
            models[table] = await stack.enter_async_context(model)
        for agent in issued:
            model = models[tables[agent.id]]
            self._participants[agent.id] = Participant(self._client, agent, model, plan.prompts)

    async def _count_earlier_runs(self) -> None:
        published = await self.records.published_usage()
        for agent_id, usage in (*published.items(), *self.records.unposted_usage()):
            self.ledger.add(agent_id, usage)
        for record in self.records.held.values():
            if record.status == "DEBATING":
                for agent_id, usage in (await self._sealed(record)).items():
                    self.ledger.add(agent_id, usage)

    async def _sealed(self, record: Record) -> dict[str, Usage]:
        seated = self._participants.keys() & {*record.debaters, *record.judges}
        return {
            id: await self.records.sealed_usage(record, self._participants[id].agent)
            for id in seated
        }

    async def _replace(self, debate: Debate) -> None:
        self._notify(f"Starting again, with the corrected model: {debate}")
        record = self.records.held[debate.key]
        for agent_id, usage in (await self._sealed(record)).items():
            await self.records.add_unposted(record, agent_id, usage)
        await self.records.replace(debate)

    async def hold_all(self, debates: Iterable[Debate]) -> None:
        """Debates already under way are finished first, whatever is left of the budget."""
        pending = [debate for debate in debates if not self.records.is_finished(debate)]
        pending.sort(key=lambda debate: not self._is_under_way(debate))
        slots = sum(self.plan.models[table].concurrency for table in {*self.plan.agents.values()})
        most = DEBATES_A_SLOT * slots
        try:
            async with asyncio.TaskGroup() as group:
                for debate in pending:
                    is_new = not self._is_under_way(debate)
                    while self._running >= most or (is_new and self._budget_is_committed()):
                        self._ended.clear()
                        await self._ended.wait()
                    if is_new and self.ledger.share_of_budget >= 1:
                        break
                    if cause := self._obstacle(debate):
                        self.failures[cause].append(debate)
                    else:
                        self._running += 1
                        group.create_task(self.hold(debate)).add_done_callback(self._on_end)
        except* Stopped as stopped:
            raise stopped.exceptions[0] from None

    def _on_end(self, _: object) -> None:
        self._running -= 1
        self._ended.set()

    def _is_under_way(self, debate: Debate) -> bool:
        """Not one that failed: a fault that costs nothing can leave a whole plan open."""
        record = self.records.held.get(debate.key)
        return record is not None and record.status == "DEBATING" and not record.has_failed

    def _budget_is_committed(self) -> bool:
        """Whether the debates that are running may use up the budget by themselves."""
        expected = self.ledger.share_of_budget + self._running * self._typical_share
        return self._running > 0 and expected >= 1

    def _obstacle(self, debate: Debate) -> str | None:
        """Nothing is paid for a new debate that one of its models could not finish."""
        if debate.key in self.records.held:
            return None
        debaters = map(self.plan.debater_id, (debate.pro, debate.con))
        seats = (*debaters, *map(self.plan.judge_id, self.plan.judges))
        return next(filter(None, (self._participants[id].model.given_up for id in seats)), None)

    async def hold(self, debate: Debate) -> None:
        """Takes one debate from wherever it stands to its verdict, or notes why it could not."""
        is_whole, rank = debate.key not in self.records.held, next(self._ranks)
        try:
            running = _Running(await self.records.open(debate), rank, Ledger(self.plan))
            await self._play(running)
        except (ModelFailed, Refused) as failure:
            if str(failure) not in self.failures:
                self._notify(f"Failed: {failure}")
            self.failures[str(failure)].append(debate)
            await self.records.note_failure(debate)
            return
        self.finished += 1
        if is_whole:
            self._measured += 1
            error = running.spent.share_of_budget - self._typical_share
            self._typical_share += error / self._measured

    async def _play(self, running: _Running) -> None:
        """The briefing says whether each turn is still to be taken."""
        record, taken = running.record, []
        try:
            if record.status == "DEBATING":
                for round, agent_ids in schedule.turns(self.plan, *record.debaters):
                    taken += await self._together(running, agent_ids, round)
            taken += await self._together(running, self.records.awaited_judges(record), None)
        finally:
            del self.turns_by_topic[record.id]
        if not all(taken):
            await self.records.require_finished(record)

    async def _together(
        self, running: _Running, agent_ids: list[str], round: int | None
    ) -> list[bool]:
        """One agent's failure does not cancel another's call, which is already being paid for."""
        turns = (self._turn(running, agent_id, round) for agent_id in agent_ids)
        results = await asyncio.gather(*turns, return_exceptions=True)
        errors = [result for result in results if isinstance(result, BaseException)]
        if errors:
            raise next((error for error in errors if isinstance(error, Stopped)), errors[0])
        return list(map(bool, results))

    async def _turn(self, running: _Running, agent_id: str, round: int | None) -> bool:
        record, participant = running.record, self._participants[agent_id]
        briefing = await participant.briefing(record.id)
        if briefing["action"] is None or briefing["round"] != round:
            return False
        unposted = Usage()

        def charge(usage: Usage) -> None:
            nonlocal unposted
            unposted += usage
            self.ledger.add(agent_id, usage)
            running.spent.add(agent_id, usage)

        try:
            posted = await participant.take_turn(briefing, charge, running.rank)
        except (ModelFailed, Refused):
            if unposted.total:
                await self.records.add_unposted(record, agent_id, unposted)
            raise
        self.turns += 1
        self.turns_by_topic[record.id] += 1
        self.on_turn(briefing, posted)
        return True
