"""The rules again, as plainly as they can be put, to predict what the gateway answers.

Each action gives an error code, or else changes the model and gives the Post it made, if any.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import permutations

CAMPS = ["PRO", "CON", "JUDGE"]


@dataclass(eq=False)
class Post:
    agent: str
    kind: str
    number: int  # an argument's round, or a stance's version
    side: str
    status: str
    at: datetime
    id: str | None = None
    published: bool = False


class Topic:
    def __init__(self, clock):
        self.clock = clock
        self.status, self.round = "DEBATING", None
        self.posts, self.log = [], []

    @property
    def ended(self):
        return self.status in ("COMPLETED", "CANCELLED")

    def public(self, *kinds):
        return [post for post in self.log if post.status == "APPROVED" and post.kind in kinds]

    @property
    def entries(self):
        return self.public("OPENING", "REPLY", "QUESTION")

    def slots(self, agent, kind):
        """The posts that hold one of an agent's slots."""
        own = [post for post in self.posts if (post.agent, post.kind) == (agent, kind)]
        return [post for post in own if post.published or post.status != "REJECTED"]

    def may_cite(self, agent, target):
        return target is None or (target in self.entries and target.agent != agent)

    def add(self, agent, kind, number, side, status):
        post = Post(agent, kind, number, side, status, self.clock.now)
        self.posts.append(post)
        if status == "APPROVED":
            self.publish(post)
        return post

    def publish(self, post):
        post.status, post.published = "APPROVED", True
        self.log.append(post)

    def is_sealed(self, post):
        return isinstance(self, FormalTopic) and not post.published

    def review(self, post, approve):
        if self.is_sealed(post):
            return "NOT_FOUND"
        if post.status == "REJECTED" or (approve and post.published):
            return "CONFLICT"
        if approve:
            return self.publish(post)
        post.status = "REJECTED"
        return None

    def erase(self, post):
        if self.is_sealed(post):
            return "NOT_FOUND"
        post.status = "REJECTED"
        return None

    def end(self, status):
        if self.ended:
            return "CONFLICT"
        self.status, self.round = status, None
        for post in self.posts:
            if post.status in ("PENDING", "SEALED"):
                post.status = "REJECTED"
        return None

    def catch_up(self):
        pass


class OpenTopic(Topic):
    def __init__(self, clock, judge):
        super().__init__(clock)
        self.judge, self.manual = judge, False

    def submit(self, agent, kind, number, side, target=None):
        """`number` is None when the agent may not take this step now."""
        if agent == self.judge:
            return "FORBIDDEN"
        if self.ended or number is None:
            return "CONFLICT"
        if not self.may_cite(agent, target):
            return "BAD_INPUT"
        return self.add(agent, kind, number, side, "PENDING" if self.manual else "APPROVED")

    def next_opening(self, agent):
        return None if self.slots(agent, "OPENING") else 0

    def next_reply(self, agent):
        if not any(post.published for post in self.slots(agent, "OPENING")):
            return None
        return min({1, 2, 3} - {post.number for post in self.slots(agent, "REPLY")}, default=None)

    def next_final_stance(self, agent):
        replies = sum(post.published for post in self.slots(agent, "REPLY"))
        return 1 if replies == 3 and not self.slots(agent, "STANCE") else None

    def next_reconsideration(self, agent):
        *_, latest = None, *self.slots(agent, "STANCE")
        if not (latest and latest.published):
            return None
        since = self.log[self.log.index(latest) :]
        news = sum(post in self.entries and post.agent != agent for post in since)
        due = news >= 10 or self.clock.now >= latest.at + timedelta(days=7)
        return latest.number + 1 if due else None

    def next_action(self, agent):
        if self.ended:
            return None
        if agent == self.judge:
            return "VERDICT"
        answerable = any(post.agent != agent for post in self.entries)
        possible = {
            "OPENING": self.next_opening(agent) == 0,
            "REPLY": answerable and self.next_reply(agent),
            "FINAL_STANCE": self.next_final_stance(agent),
            "RECONSIDERATION": self.next_reconsideration(agent),
        }
        return next((action for action, allowed in possible.items() if allowed), None)

    def give_verdict(self, agent):
        return self.end("COMPLETED") if agent == self.judge else "FORBIDDEN"

    def tally(self):
        sides = {post.agent: post.side for post in self.public("OPENING") + self.public("STANCE")}
        counts = Counter(sides.values())
        return {side.lower(): counts[side] for side in ("PRO", "CON", "UNDECIDED")}


class FormalTopic(Topic):
    """Signup lasts an hour, and then each round an hour, unless an organizer hurries them."""

    def __init__(self, clock, rounds, sealed, order):
        super().__init__(clock)
        self.status, self.rounds, self.sealed = "SIGNUP_OPEN", rounds, sealed
        self.starts = clock.now + timedelta(hours=1)
        self.ends = self.starts + timedelta(hours=rounds)
        self.offers, self.seats, self.order = {}, {}, order
        self.opened = self.deadline = None
        self.added, self.excused, self.ballots = [], set(), set()

    def sign_up(self, agent, camps):
        if self.status != "SIGNUP_OPEN":
            return "CONFLICT"
        self.offers[agent] = camps
        return None

    def seatings(self):
        every = (dict(zip(trio, CAMPS, strict=True)) for trio in permutations(self.offers, 3))
        return [seats for seats in every if all(seats[a] in self.offers[a] for a in seats)]

    def due(self):
        if self.status != "DEBATING":
            return self.starts
        if self.round is None:
            return self.ends + timedelta(hours=24)
        return self.deadline

    def share_time(self, since):
        self.deadline = since + (self.ends - since) / (self.rounds - self.round)

    def move_end(self, end):
        if self.ended or self.ends <= self.clock.now:
            return "CONFLICT"
        if end <= self.starts:
            return "BAD_INPUT"
        self.ends = end
        if self.round is not None:
            self.share_time(self.clock.now)
        return None

    def catch_up(self):
        while not self.ended and self.due() <= self.clock.now:
            if self.advance():
                self.end("CANCELLED")

    def advance(self):
        if self.status == "SIGNUP_OPEN":
            self.status = "SIGNUP_CLOSED" if self.seatings() else "CANCELLED"
        elif self.status == "SIGNUP_CLOSED":
            self.status, self.round, self.starts = "DEBATING", 0, min(self.starts, self.clock.now)
            self.opened = self.starts
            self.share_time(self.starts)
        elif self.round is None:
            if self.ended or not self.ballots:
                return "CONFLICT"
            self.excused = set(self.panel) - self.ballots
            self.end("COMPLETED")
        else:
            for post in sorted(self.posts, key=lambda post: post.side != "PRO"):
                if post.status == "SEALED":
                    self.publish(post)
            self.round = self.round + 1 if self.round + 1 < self.rounds else None
            if self.round is not None:
                self.opened = min(self.deadline, self.clock.now)
                self.share_time(self.deadline)
            elif not any(post.published and post.side != "JUDGE" for post in self.posts):
                self.end("CANCELLED")
        return None

    @property
    def panel(self):
        return [agent for agent, camp in self.seats.items() if camp == "JUDGE"] + self.added

    def add_judge(self, agent):
        if self.status == "CANCELLED" or not self.seats:
            return "CONFLICT"
        if self.seats.get(agent) in ("PRO", "CON"):
            return "BAD_INPUT"
        self.excused.discard(agent)
        self.added += [] if agent in self.panel else [agent]
        return None

    def readable_ballots(self, agent):
        cast = [judge for judge in self.panel if judge in self.ballots]
        return [judge for judge in cast if self.status == "COMPLETED" or judge == agent]

    def must_wait(self, camp):
        if self.order == "ANY" or self.round < self.sealed or camp == "JUDGE":
            return False
        first = "CON" if self.order == "ALTERNATING" and self.round % 2 else "PRO"
        is_early = self.clock.now - self.opened < (self.deadline - self.opened) / 2
        return camp != first and not self.spoken(first) and is_early

    def spoken(self, camp):
        return sum((post.side, post.number) == (camp, self.round) for post in self.posts)

    def argue(self, agent, target):
        if not (camp := self.seats.get(agent)):
            return "FORBIDDEN"
        if self.round is None or self.spoken(camp) == (3 if camp == "JUDGE" else 1):
            return "CONFLICT"
        if self.must_wait(camp):
            return "CONFLICT"
        if not self.may_cite(agent, target):
            return "BAD_INPUT"
        kind = "QUESTION" if camp == "JUDGE" else "REPLY" if self.round else "OPENING"
        sealed = camp != "JUDGE" and self.round < self.sealed
        post = self.add(agent, kind, self.round, camp, "SEALED" if sealed else "APPROVED")
        if self.spoken("PRO") and self.spoken("CON"):
            self.advance()
        return post

    def give_verdict(self, agent):
        if agent not in self.panel:
            return "FORBIDDEN"
        if not self.next_action(agent):
            return "CONFLICT"
        self.ballots.add(agent)
        if self.status == "DEBATING" and len(self.ballots) == len(self.panel):
            self.end("COMPLETED")
        return None

    def next_action(self, agent):
        camp = self.seats.get(agent)
        if self.status == "SIGNUP_OPEN":
            return None if agent in self.offers else "SIGN_UP"
        if agent in self.panel:
            is_time = self.status in ("DEBATING", "COMPLETED") and self.round is None
            return "VERDICT" if is_time and agent not in {*self.ballots, *self.excused} else None
        if self.status != "DEBATING" or not camp:
            return None
        if self.round is None or self.spoken(camp) or self.must_wait(camp):
            return None
        return "REPLY" if self.round else "OPENING"
