"""Callers whose live subscriptions were slow, and so wait with the replays for a while."""

from cachetools import TLRUCache

from rostra.allowance.accounts import Account

SECONDS_A_STEP = 0.025  # that one caller may cost an urgent step
_PENALTY = 100  # so a slow caller takes at most a hundredth of an urgent queue's time


class Demotions:
    """A caller's light views and its heavy ones are judged apart."""

    def __init__(self) -> None:
        self._until: TLRUCache[tuple[Account, bool], float] = TLRUCache(
            10_000, lambda _, seconds, now: now + seconds
        )

    def holds(self, account: Account, is_light: bool) -> bool:
        return (account, is_light) in self._until

    def judge(self, account: Account, is_light: bool, cost: float, slow_load: float | None) -> bool:
        """Says whether this step has demoted the caller."""
        if not (slow_load or (account.is_limited and cost > SECONDS_A_STEP)):
            return False
        self._until[account, is_light] = _PENALTY * (slow_load or cost)
        return True
