"""The bound on the parsed operations that one caller's subscriptions keep in memory."""

from collections import Counter
from collections.abc import Hashable

from rostra.allowance.accounts import Account
from rostra.errors import RateLimited
from rostra.subscriptions.subscriber import View

MAX_BYTES = 16 * 2**20


class Documents:
    """Equal operations are kept once, so they count once."""

    def __init__(self) -> None:
        self._uses = Counter[tuple[Account, Hashable]]()
        self._bytes = Counter[Account]()

    def add(self, account: Account, view: View) -> None:
        if not self._uses[account, view.key]:
            if account.is_limited and self._bytes[account] + view.weight > MAX_BYTES:
                raise RateLimited(
                    "Too many different subscriptions are open. End some, or give them one "
                    "document and let their variables differ.",
                    retry_after=5,
                )
            self._bytes[account] += view.weight
        self._uses[account, view.key] += 1

    def remove(self, account: Account, view: View) -> None:
        self._uses[account, view.key] -= 1
        if not self._uses[account, view.key]:
            del self._uses[account, view.key]
            self._bytes[account] -= view.weight
            if not self._bytes[account]:
                del self._bytes[account]
