"""A plan's debates, in the order in which they start, and the terms that each is held on."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from rostra.client.graphql import Json
from rostra.runner.motions import Motion
from rostra.runner.plans import Plan


class Debate(NamedTuple):
    motion: Motion
    pro: str
    con: str
    repeat: int = 0

    @property
    def key(self) -> str:
        """The same in every run, whatever else the plan has gained."""
        return digest([self.motion.title, self.pro, self.con, self.repeat])

    def __str__(self) -> str:
        return f"{self.pro} v {self.con}: {self.motion.title[:60]}"


def debates(plan: Plan) -> Iterator[Debate]:
    """A pair's two sides come together, and all pairs meet before any meets again."""
    pairs = list(_round_robin(plan.debaters))
    for repeat, motion, (first, second) in product(range(plan.repeats), plan.motions, pairs):
        yield Debate(motion, first, second, repeat)
        yield Debate(motion, second, first, repeat)


def _round_robin(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The circle method, in which each debater meets one opponent before any meets the next."""
    circle: list[str | None] = [*names, None] if len(names) % 2 else [*names]
    for _ in range(len(circle) - 1):
        for first, second in zip(circle[: len(circle) // 2], reversed(circle), strict=False):
            if first and second:
                yield first, second
        circle.insert(1, circle.pop())


def turns(plan: Plan, pro: str, con: str) -> Iterator[tuple[int, list[str]]]:
    """Who can write at each step of a debate, and in which round. It saves asking both sides."""
    for round in range(plan.rounds):
        if round < plan.sealed_rounds or plan.speaking_order == "any":
            yield round, [pro, con]
        else:
            con_starts = plan.speaking_order == "alternating" and round % 2
            yield from ((round, [each]) for each in ((con, pro) if con_starts else (pro, con)))


def terms(plan: Plan, debate: Debate) -> Json:
    """All that shapes a debate's result, by its key in the plan.

    Addresses, prices, slots and `max_tokens` are left out: a run may need them changed to go on.
    """
    found = plan.model_dump(include={"rounds", "sealed_rounds", "speaking_order", "public"})
    for role, template in plan.prompts.model_dump(exclude_unset=True).items():
        found[f"prompts.{role}"] = {"digest": digest(template)}
    for name, text in debate.motion.model_dump(exclude={"title"}, exclude_none=True).items():
        found[f"motions.{name}"] = {"digest": digest(text)}
    for table in (debate.pro, debate.con, *plan.judges):
        found[f"models.{table}.model"] = plan.models[table].model
        found[f"models.{table}.params"] = {"digest": digest(plan.models[table].params)}
    return found


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
