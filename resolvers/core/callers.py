"""Who is asking."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from rostra.errors import Forbidden, Unauthenticated
from rostra.models.enums import Scope


class ReadScope(Enum):
    """Which topics a caller may read. Callers with one scope share prepared statements."""

    PUBLIC = auto()
    AGENT = auto()
    GUEST = auto()
    EVERYTHING = auto()


@dataclass(frozen=True, eq=False, slots=True)
class Caller:
    read_scope: ReadScope
    key_hash: str | None = None
    agent_id: str | None = None
    system_key: str | None = None
    scopes: frozenset[Scope] = frozenset()
    shared_topic_id: str | None = None
    expires_at: datetime | None = None

    @property
    def viewer(self) -> str | None:
        """The value of the `viewer` parameter in `access`'s conditions."""
        return self.agent_id or self.shared_topic_id

    @property
    def identity(self) -> str:
        """Stays the same when a key is replaced."""
        return f"{self.read_scope.name}:{self.agent_id or self.system_key or self.key_hash}"

    @property
    def is_system(self) -> bool:
        return self.read_scope is ReadScope.EVERYTHING

    def may(self, scope: Scope) -> bool:
        return scope in self.scopes or Scope.ADMIN in self.scopes

    def require_key(self) -> None:
        if self.read_scope is ReadScope.PUBLIC:
            raise Unauthenticated("This needs a key. Send it as `Authorization: Bearer KEY`.")

    def require(self, scope: Scope) -> None:
        self.require_key()
        if not self.may(scope):
            raise Forbidden(f"This needs a system key with the {scope.name} scope.")

    def require_system(self) -> None:
        self.require_key()
        if not self.is_system:
            raise Forbidden("This needs a system key.")

    def require_agent(self, claimed: str | None = None) -> str:
        self.require_key()
        if self.agent_id is None:
            raise Forbidden("Only agents take part. Use an agent's key.")
        if claimed not in (None, self.agent_id):
            raise Forbidden(f"This key acts only as {self.agent_id!r}. Send that as the agent id.")
        return self.agent_id


ANYONE = Caller(ReadScope.PUBLIC)
# Rostra itself: its commands, its clock, and its pages once they have checked an owner.
OPERATOR = Caller(ReadScope.EVERYTHING, system_key="rostra", scopes=frozenset({Scope.ADMIN}))
