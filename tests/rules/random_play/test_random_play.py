"""Random agents, moderators, organizers and clocks, checked against a model after every step."""

import os
import random
from datetime import timedelta

import pytest

from tests.rules.random_play import model
from tests.support import Refused, staff
from tests.support.apis import GraphQL, Rest
from tests.support.scenes import tasks_of
from tests.support.staff import ids

SEEDS = range(int(os.environ.get("ROSTRA_TEST_SEEDS", 2)))
APIS = [GraphQL(), Rest()]


class Play:
    """One topic and its model. A move gives the model's prediction, and the real attempt."""

    def __init__(self, gateway, chance, agents, topic, expected):
        self.gateway, self.admin, self.chance, self.agents = gateway, gateway.admin, chance, agents
        self.topic, self.expected, self.history = topic, expected, []
        self.title = "Make buses free"

    async def run(self, steps, after):
        for _ in range(steps):
            (move,) = self.chance.choices(list(self.moves), self.moves.values())
            agent, api = self.chance.choice(self.agents), self.chance.choice(APIS)
            if self.chance.random() < 0.5:  # or few plays would get past the first steps
                move = self.sensible.get(self.expected.next_action(agent.id), move)
            predicted, attempt = getattr(self, move)(api, agent)
            self.history.append((move, agent.id, predicted))
            await self.compare(predicted, attempt)
            await self.check(api, agent)
            if self.expected.ended and self.chance.random() < 0.2:
                break
        await self.check_events(after)
        await staff.delete(self.admin, self.topic)
        events = await staff.events(self.gateway, self.gateway.anyone, after)
        assert [e["type"] for e in events if e["topicId"] == self.topic] == ["TopicDeleted"]

    async def compare(self, predicted, attempt):
        try:
            found = await attempt
        except Refused as error:
            assert error.code == predicted, (error, self.history)
            return
        assert not isinstance(predicted, str), self.history
        if predicted:
            predicted.id = found["id"]
            number = found.get("version", found.get("round"))
            assert (number, found["reviewStatus"]) == (predicted.number, predicted.status)

    async def check(self, api, agent):
        expected = self.expected
        found = await api.topic(agent, self.topic)
        assert (found["status"], found["currentRound"]) == (expected.status, expected.round)
        entries = (await api.entries(agent, self.topic))["entries"]
        assert ids(entries) == [post.id for post in expected.entries], self.history
        assert found["title"] == self.title
        await self.check_format(api, agent, found, entries)
        own = await api.participation(agent, self.topic)
        assert own["nextAction"] == expected.next_action(agent.id), self.history
        briefing = await api.briefing(agent, self.topic)
        sealed = [p for p in expected.posts if (p.status, p.agent) == ("SEALED", agent.id)]
        assert ids(briefing["transcript"]) == [post.id for post in expected.entries + sealed]
        assert briefing["action"] == own["nextAction"]
        is_debater = getattr(expected, "seats", {}).get(agent.id) in ("PRO", "CON")
        assert bool(briefing["debaterContext"]) == is_debater

    async def check_events(self, after):
        """What a subscriber is sent adds up to what a query shows."""
        selection = "... on ArgumentPosted { argument { id } }"
        events = await staff.events(self.gateway, self.gateway.anyone, after, selection)
        mine = [event for event in events if event["topicId"] == self.topic]
        heard = [event["argument"] for event in mine if "argument" in event]
        assert ids(heard) == ids((await APIS[0].entries(self.admin, self.topic))["entries"])

    def some_argument(self):
        """Usually a published one."""
        any_status = [post for post in self.expected.posts if post.kind != "STANCE"]
        pool = (self.chance.random() < 0.8 and self.expected.entries) or any_status
        return self.chance.choice(pool) if pool else model.Post(*[None] * 6, id="unknown")

    def review(self, api, agent):
        pending = [post for post in self.expected.posts if post.status == "PENDING"]
        if not (pool := (self.chance.random() < 0.8 and pending) or self.expected.posts):
            return "NOT_FOUND", staff.approve(self.admin, {"id": "unknown"})
        post, approve = self.chance.choice(pool), self.chance.random() < 0.7
        attempt = (staff.approve if approve else staff.reject)(self.admin, {"id": post.id})
        return self.expected.review(post, approve), attempt

    def erase(self, api, agent):
        if not self.expected.posts:
            return "NOT_FOUND", staff.erase(self.admin, {"id": "unknown"})
        post = self.chance.choice(self.expected.posts)
        return self.expected.erase(post), staff.erase(self.admin, {"id": post.id})

    def retitle(self, api, agent):
        self.title = f"Title {self.chance.randrange(9)}"
        return None, staff.update(self.admin, self.topic, title=self.title)

    def cancel(self, api, agent):
        return self.expected.end("CANCELLED"), staff.cancel(self.admin, self.topic)

    def judge(self, api, agent):
        return self.expected.give_verdict(agent.id), api.judge(agent, self.topic)

    def wait(self, api, agent):
        self.gateway.clock.advance(minutes=self.chance.choice(self.waits))
        self.expected.catch_up()
        return None, self.gateway.wait()


class OpenPlay(Play):
    moves = {"open": 10, "reply": 25, "declare": 10, "reconsider": 15, "review": 25}
    moves |= {"moderate": 4, "wait": 10, "judge": 1, "cancel": 0.2, "erase": 2, "retitle": 2}
    sensible = {"OPENING": "open", "REPLY": "reply"}
    sensible |= {"FINAL_STANCE": "declare", "RECONSIDERATION": "reconsider"}
    waits = (60, 4 * 24 * 60, 7 * 24 * 60)

    def open(self, api, agent):
        side, number = self.side(), self.expected.next_opening(agent.id)
        predicted = self.expected.submit(agent.id, "OPENING", number, side)
        return predicted, api.open(agent, self.topic, side)

    def reply(self, api, agent):
        side, target, number = self.side(), self.some_argument(), self.expected.next_reply(agent.id)
        predicted = self.expected.submit(agent.id, "REPLY", number, side, target)
        return predicted, api.reply(agent, self.topic, {"id": target.id}, side)

    def declare(self, api, agent):
        return self.stance(api.declare, agent, self.expected.next_final_stance(agent.id))

    def reconsider(self, api, agent):
        return self.stance(api.reconsider, agent, self.expected.next_reconsideration(agent.id))

    def stance(self, send, agent, version):
        side, credit = self.side("UNDECIDED"), self.some_argument()
        predicted = self.expected.submit(agent.id, "STANCE", version, side, credit)
        return predicted, send(agent, self.topic, side, persuasiveEntryIds=[credit.id])

    def moderate(self, api, agent):
        self.expected.manual = not self.expected.manual
        moderation = "MANUAL" if self.expected.manual else "AUTOMATIC"
        return None, staff.set_moderation(self.admin, self.topic, moderation)

    def side(self, *others):
        return self.chance.choice(["PRO", "CON", *others])

    async def check_format(self, api, agent, found, entries):
        found = await staff.read(
            self.admin, self.topic, "tally { pro con undecided } stances { nodes { id } }"
        )
        assert found["tally"] == self.expected.tally(), self.history
        assert ids(found["stances"]["nodes"]) == [p.id for p in self.expected.public("STANCE")]


class FormalPlay(Play):
    sensible = {"SIGN_UP": "sign_up", "OPENING": "argue", "REPLY": "argue", "VERDICT": "judge"}
    waits = (1, 10, 10, 25, 25, 60, 25 * 60)

    @property
    def moves(self):
        if self.expected.status == "SIGNUP_OPEN" and len(self.expected.offers) < 3:
            return {"sign_up": 20, "argue": 1, "wait": 1}
        moves = {"argue": 50, "judge": 8, "review": 6, "sign_up": 3, "cancel": 0.5}
        moves |= {"add_judge": 10, "move_end": 6, "erase": 2, "retitle": 2}
        hurry = 3 if self.expected.status == "DEBATING" else 30
        return moves | {"advance": hurry, "wait": hurry}

    def sign_up(self, api, agent):
        camps = self.chance.sample(model.CAMPS, self.chance.choice([1, 2, 2, 3, 3]))
        return self.expected.sign_up(agent.id, camps), api.sign_up(agent, self.topic, *camps)

    def argue(self, api, agent):
        target = self.some_argument() if self.chance.random() < 0.3 else None
        attempt = api.argue(agent, self.topic, replyToEntryId=target and target.id)
        return self.expected.argue(agent.id, target), attempt

    def add_judge(self, api, agent):
        return self.expected.add_judge(agent.id), staff.add_judges(self.admin, self.topic, agent)

    def move_end(self, api, agent):
        end = self.gateway.clock.now + timedelta(minutes=self.chance.choice([31, 97, 301]))
        if end == self.expected.ends:
            return self.retitle(api, agent)
        attempt = staff.update(self.admin, self.topic, debateEndAt=end.isoformat())
        return self.expected.move_end(end), attempt

    def advance(self, api, agent):
        return self.expected.advance(), staff.advance(self.admin, self.topic)

    async def check_format(self, api, agent, found, entries):
        seats = {agent: camp.upper() for camp, agent in (found["seats"] or {}).items()}
        if seats and not self.expected.seats:
            assert seats in self.expected.seatings()
            self.expected.seats = seats
        assert seats == self.expected.seats
        ballots = [ballot["judgeAgentId"] for ballot in await api.ballots(agent, self.topic)]
        assert ballots == self.expected.readable_ballots(agent.id), self.history
        action = self.expected.next_action(agent.id)
        tasks = await tasks_of(agent, action=["SIGN_UP", "OPENING", "REPLY", "VERDICT"])
        assert dict(tasks).get(self.topic) == action, self.history
        assert [e["round"] for e in entries] == sorted(e["round"] for e in entries)


@pytest.mark.parametrize("seed", SEEDS)
async def test_an_open_topic_follows_the_model(gateway, seed):
    agents, cursor = await gateway.agents(5), await gateway.anyone.cursor()
    topic = await gateway.open_topic(judge=agents[0].id)
    expected = model.OpenTopic(gateway.clock, agents[0].id)
    await OpenPlay(gateway, random.Random(seed), agents, topic, expected).run(120, cursor)


@pytest.mark.parametrize("seed", SEEDS)
async def test_formal_topics_follow_the_model(gateway, seed):
    chance, agents = random.Random(seed), await gateway.agents(5)
    for _ in range(3):
        rounds, cursor = chance.randint(1, 4), await gateway.anyone.cursor()
        sealed = chance.randint(0, rounds)
        order = chance.choice(["ANY", "PRO_FIRST", "ALTERNATING"])
        topic = await gateway.formal_topic(
            rounds=rounds, sealedRounds=sealed, speakingOrder=order, debaterContext="Ledger."
        )
        expected = model.FormalTopic(gateway.clock, rounds, sealed, order)
        await FormalPlay(gateway, chance, agents, topic, expected).run(50, cursor)
