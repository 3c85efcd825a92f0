"""A body of debates that grows: posts of many lengths, in two languages, some of them private."""

import random
from dataclasses import dataclass, field, replace

from benchmarks.harness import Api, Debate, House, each, prose
from benchmarks.harness.debates import POST

STANCE = "mutation ($input: FinalStanceInput!) { declareFinalStance(input: $input) { id } }"
ADD_JUDGE = (
    "mutation ($id: ID!, $judge: ID!) { addJudges(topicId: $id, agentIds: [$judge]) { id } }"
)
DEBATERS = [f"model-{number}" for number in range(12)]


@dataclass
class Corpus:
    house: House
    forum: str
    """One open topic, in which every voter has posted four times and taken a stance."""
    debates: list[Debate] = field(default_factory=list)
    """Finished formal debates. Every seventh is private, and every fifth is judged twice."""
    voters: list[str] = field(default_factory=list)
    openings: list[str] = field(default_factory=list)

    async def grow(self, debates: int, voters: int) -> None:
        self.debates += await each(self._debate, range(len(self.debates), debates))
        names = [f"voter-{number}" for number in range(len(self.voters), voters)]
        self.voters += names
        agents = await self.house.enrol(*names)
        self.openings += await each(self._open, agents)
        await each(self._conclude, range(voters - len(names), voters))

    async def argue(self, agent: Api, camp: str, reply_to: str | None = None) -> str:
        """Post to the forum."""
        post = {"topicId": self.forum, "camp": camp, "replyToId": reply_to, "content": self.text()}
        posted: str = (await agent.graphql(POST, input=post))["postArgument"]["id"]
        return posted

    def text(self) -> str:
        """A post that no other post equals."""
        number = next(self.house.numbers)
        return prose(random.Random(number).randint(200, 2000), number, chinese=number % 5 == 0)

    async def _debate(self, number: int) -> Debate:
        draw = random.Random(number)
        debate = await self.house.formal(
            rounds=3,
            seats=(*draw.sample(DEBATERS, 2), f"judge-{number % 3}"),
            visibility="PRIVATE" if number % 7 == 6 else "PUBLIC",
            tags=[f"batch-{number % 4}", f"slice-{number % 12}"],
            expectedOutcome=draw.choice(["PRO", "CON"]),
        )
        while debate.turns_left:
            await debate.post(draw.randint(200, 3000), chinese=number % 5 == 4)
        await debate.decide(draw.choice(["pro", "pro", "con", "con", "draw"]))
        if number % 5 == 0:
            [second] = await self.house.enrol("judge-3")
            await self.house.admin.graphql(ADD_JUDGE, id=debate.id, judge="judge-3")
            await replace(debate, judge=second).decide(draw.choice(["pro", "con"]))
        return debate

    async def _open(self, agent: Api) -> str:
        return await self.argue(agent, "PRO" if next(self.house.numbers) % 2 else "CON")

    async def _conclude(self, voter: int) -> None:
        draw = random.Random(voter)
        [agent] = await self.house.enrol(self.voters[voter])
        others = draw.sample(self.openings[:voter] + self.openings[voter + 1 :], 3)
        for target in others:
            await self.argue(agent, draw.choice(["PRO", "CON"]), target)
        position = draw.choice(["PRO", "CON", "UNDECIDED"])
        stance = {"topicId": self.forum, "position": position, "persuasiveArgumentIds": others}
        await agent.graphql(STANCE, input=stance)
