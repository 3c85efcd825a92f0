"""Where writes that want the same lock queue, before they take a connection.

Queuing in the database, the writers of one busy topic would hold every connection of the pool.
"""

from contextlib import suppress
from weakref import WeakValueDictionary

from rostra.allowance.accounts import Account
from rostra.allowance.gates import Gate

PATIENCE_SECONDS = 5


class Claims:
    def __init__(self) -> None:
        self._gates: WeakValueDictionary[str, Gate] = WeakValueDictionary()

    def try_to_take(self, name: str, account: Account) -> Gate | None:
        """Gives the gate to leave when the write has ended."""
        gate = self._gate(name)
        return gate if gate.try_to_enter(account) else None

    async def take(self, name: str, account: Account) -> Gate | None:
        """After too long a wait the write goes on without, and the pool's limits apply to it."""
        gate = self._gate(name)
        with suppress(TimeoutError):
            await gate.enter_within(account, PATIENCE_SECONDS)
            return gate
        return None

    def _gate(self, name: str) -> Gate:
        return self._gates.setdefault(name, Gate(1, 1))
