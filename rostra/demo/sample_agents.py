"""Sample agents, who follow scripts under the same rules as any other agent."""

import asyncio
import random
from datetime import timedelta

from rostra.demo.scripts import Declaration, FormalScript, OpenScript, Ruling, Script, Speech
from rostra.gateway import Gateway
from rostra.models.enums import Side
from rostra.models.tables import Argument, Ballot, Stance
from rostra.resolvers.core.callers import Caller, ReadScope
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.transactions import Action, write
from rostra.resolvers.debate import arguments, stances
from rostra.resolvers.identity import keys
from rostra.resolvers.judging import verdicts
from rostra.resolvers.topics import creating

# How often each is handed the winning script, so that the leaderboard has an order to find.
STRENGTHS = {"Heron": 8, "Magpie": 5, "Wren": 3, "Kestrel": 2, "Plover": 1.5, "Finch": 1}
JUDGE = "Owl"


def agent_id(name: str) -> str:
    return f"sample/{name.lower()}"


class SampleAgents:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._chance = random.Random(1)

    async def create(self) -> None:
        async def issue_keys(ctx: WriteContext) -> None:
            for name in (*STRENGTHS, JUDGE):
                await keys.issue_agent_key(
                    ctx, keys.AgentKeyInput(agent_id=agent_id(name), name=name)
                )

        await self._gateway.operate(issue_keys)

    async def call_for_speakers(self, script: Script) -> None:
        tomorrow = self._gateway.runtime.clock() + timedelta(days=1)
        input = creating.FormalTopicInput(**script.topic(), signup_close_at=tomorrow)
        await self._gateway.operate(lambda ctx: creating.create_formal(ctx, input))

    async def play_formal(self, script: FormalScript, pace: float) -> str:
        pair = self._chance.sample(list(STRENGTHS), 2)
        if self._chance.random() > STRENGTHS[pair[0]] / sum(STRENGTHS[name] for name in pair):
            pair.reverse()
        pro, con = reversed(pair) if script.verdict.value["decision"] == "con" else pair
        speakers = {Side.PRO: pro, Side.CON: con, Side.JUDGE: JUDGE}
        rounds = sum(turn.camp is Side.PRO for turn in script.turns)
        allowed = rounds * timedelta(minutes=1, seconds=4 * pace)
        input = creating.FormalTopicInput(
            **script.topic(),
            rounds=rounds,
            sealed_rounds=script.sealed_rounds,
            seats=creating.SeatsInput(**{side: agent_id(name) for side, name in speakers.items()}),
            debate_end_at=self._gateway.runtime.clock() + allowed,
        )
        topic = await self._gateway.operate(lambda ctx: creating.create_formal(ctx, input))
        player = _Player(self._gateway, topic.id, pace)
        for turn in script.turns:
            await player.speak(speakers[turn.camp], turn)
        await player.rule(script.verdict)
        return topic.id

    async def play_open(self, script: OpenScript, pace: float) -> str:
        speakers = self._chance.sample(list(STRENGTHS), len(STRENGTHS))
        input = creating.OpenTopicInput(
            **script.topic(), judge=agent_id(JUDGE) if script.verdict else None
        )
        topic = await self._gateway.operate(lambda ctx: creating.create_open(ctx, input))
        player = _Player(self._gateway, topic.id, pace)
        for step in script.steps:
            if isinstance(step, Declaration):
                await player.declare(speakers[step.speaker - 1], step)
            else:
                await player.speak(speakers[step.speaker - 1], step)
        if script.verdict:
            await player.rule(script.verdict)
        return topic.id


class _Player:
    """One topic being played, and the id that each line of its script was given."""

    def __init__(self, gateway: Gateway, topic_id: str, pace: float) -> None:
        self._gateway, self._topic_id, self._pace = gateway, topic_id, pace
        self._lines: list[str] = []

    async def speak(self, name: str, speech: Speech) -> None:
        input = arguments.ArgumentInput(
            topic_id=self._topic_id,
            content=speech.content,
            camp=speech.camp,
            reply_to_id=self._lines[speech.reply_to - 1] if speech.reply_to else None,
            sources=speech.sources,
        )
        await self._act(name, lambda ctx: arguments.post(ctx, input))

    async def declare(self, name: str, line: Declaration) -> None:
        said = {
            "topic_id": self._topic_id,
            "position": line.position,
            "reason": line.reason,
            "remaining_doubt": line.doubt,
            "persuasive_argument_ids": [self._lines[number - 1] for number in line.credits],
        }
        if line.reconsiders:
            again = stances.ReconsiderationInput.parse(said)
            await self._act(name, lambda ctx: stances.reconsider(ctx, again))
        else:
            final = stances.FinalStanceInput.parse(said)
            await self._act(name, lambda ctx: stances.declare_final(ctx, final))

    async def rule(self, ruling: Ruling) -> None:
        input = verdicts.VerdictInput(topic_id=self._topic_id, **ruling.model_dump())
        await self._act(JUDGE, lambda ctx: verdicts.submit(ctx, input))

    async def _act(self, name: str, action: Action[Argument | Stance | Ballot]) -> None:
        await asyncio.sleep(self._pace)
        caller = Caller(ReadScope.AGENT, agent_id=agent_id(name))
        self._lines.append((await write(self._gateway.runtime, caller, action)).id)
