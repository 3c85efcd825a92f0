"""What a run has spent, and what a debate is likely to cost."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import mean

from rostra.client.terminal import counted
from rostra.runner.plans import Plan

CHARACTERS_A_TOKEN = 4
# Guesses, for the built-in prompts and a model that does not reason at length.
PROMPT_TOKENS, SPEECH_TOKENS, VERDICT_TOKENS = 100, 300, 200


@dataclass(frozen=True)
class Usage:
    input: int = 0
    output: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input + other.input, self.output + other.output)

    @property
    def total(self) -> int:
        return self.input + self.output


class Ledger:
    """Tokens by agent, priced as the plan says."""

    def __init__(self, plan: Plan) -> None:
        self.by_agent: defaultdict[str, Usage] = defaultdict(Usage)
        self._plan = plan
        self._settings = {id: plan.models[table] for id, table in plan.agents.items()}
        # A debater that has left the plan still counts, while its table is there to price it.
        self._settings |= {plan.debater_id(table): each for table, each in plan.models.items()}

    def add(self, agent_id: str, usage: Usage) -> None:
        self.by_agent[agent_id] += usage

    def cost_of(self, agent_id: str) -> float | None:
        usage, settings = self.by_agent.get(agent_id, Usage()), self._settings.get(agent_id)
        return settings.cost(usage.input, usage.output) if settings else None

    def entry(self, agent_id: str) -> dict[str, float | None]:
        usage = self.by_agent.get(agent_id, Usage())
        tokens = {"tokensInput": usage.input, "tokensOutput": usage.output}
        return {**tokens, "cost": self.cost_of(agent_id)}

    @property
    def tokens(self) -> int:
        return sum(usage.total for usage in self.by_agent.values())

    @property
    def cost(self) -> float | None:
        """Of the models that have prices."""
        costs = [cost for id in self._settings if (cost := self.cost_of(id)) is not None]
        return sum(costs) if costs else None

    @property
    def share_of_budget(self) -> float:
        """Of whichever budget is nearer its end, and 0 with none."""
        tokens, cost = self._plan.budget_tokens, self._plan.budget_cost
        return max(self.tokens / tokens if tokens else 0, (self.cost or 0) / cost if cost else 0)

    def __str__(self) -> str:
        tokens, cost = counted(self.tokens, "token"), self.cost
        if cost is None:
            return tokens
        is_whole = all(self.cost_of(id) is not None for id in self.by_agent)
        return f"{tokens}, costing {'' if is_whole else 'at least '}{money(cost)}"


def money(cost: float | None) -> str:
    """In the currency of the plan's prices, with at least two significant digits."""
    if cost is None:
        return "-"
    decimals = max(2, 1 - math.floor(math.log10(cost))) if cost else 2
    return f"{cost:,.{decimals}f}"


def estimate(plan: Plan) -> Ledger:
    """For the whole plan, if no draft is refused."""

    def tokens(*names: str) -> float:
        lengths = (sum(len(getattr(m, name) or "") for name in names) for m in plan.motions)
        return mean(lengths) / CHARACTERS_A_TOKEN

    shared = PROMPT_TOKENS + tokens("title", "summary", "pro_claim", "con_claim", "context")
    ledger = Ledger(plan)
    speeches = 2 * plan.debate_count // len(plan.debaters) * plan.rounds
    for table in plan.debaters:
        speech = min(SPEECH_TOKENS, plan.models[table].max_tokens or SPEECH_TOKENS)
        read = shared + tokens("debater_context") + (plan.rounds - 0.5) * SPEECH_TOKENS
        ledger.add(plan.debater_id(table), Usage(round(speeches * read), speeches * speech))
    for table in plan.judges:
        read = shared + 2 * plan.rounds * SPEECH_TOKENS
        usage = Usage(round(plan.debate_count * read), plan.debate_count * VERDICT_TOKENS)
        ledger.add(plan.judge_id(table), usage)
    return ledger
