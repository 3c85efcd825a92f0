"""Who is asking."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from functools import cached_property

from rostra.errors import Forbidden, Unauthenticated
from rostra.models.enums import Scope
from rostra.models.tables import Agent, DeletedTopic, Topic


class ReadScope(Enum):
    """Which topics a caller may read. Callers with one scope share prepared statements."""

    PUBLIC = auto()
    AGENT = auto()
    GUEST = auto()
    OWNER = auto()
    OWN_TOPICS = auto()
    EVERYTHING = auto()


@dataclass(frozen=True, eq=False)
class Caller:
    read_scope: ReadScope
    key_hash: str | None = None
    agent_id: str | None = None
    system_key: str | None = None
    scopes: frozenset[Scope] = frozenset()
    shared_topic_id: str | None = None
    owner_id: str | None = None
    expires_at: datetime | None = None

    @property
    def viewer(self) -> str | None:
        """The value of the `viewer` parameter in `access`'s conditions."""
        return self.system_key or self.agent_id or self.shared_topic_id or self.owner_id

    @cached_property
    def identity(self) -> str:
        """Stays the same when a key is replaced."""
        kind = ReadScope.EVERYTHING if self.is_system else self.read_scope
        return f"{kind.name}:{self.agent_id or self.system_key or self.owner_id or self.key_hash}"

    @property
    def is_system(self) -> bool:
        return self.system_key is not None

    def manages(self, topic: Topic | DeletedTopic) -> bool:
        """Whether it is a system key here. A confined key is one only on the topics it created."""
        if self.read_scope is ReadScope.OWN_TOPICS:
            return topic.created_by == self.system_key
        return self.is_system

    def owns(self, agent: Agent) -> bool:
        return self.owner_id is not None and agent.owner_id == self.owner_id

    def may(self, scope: Scope) -> bool:
        return scope in self.scopes or Scope.ADMIN in self.scopes

    def require_key(self) -> None:
        if self.read_scope is ReadScope.PUBLIC:
            raise Unauthenticated("This needs a key. Send it as `Authorization: Bearer KEY`.")

    def require(self, scope: Scope | None) -> None:
        self.require_key()
        if scope and not self.may(scope):
            raise Forbidden(f"This needs a system key with the {scope.name} scope.")

    def require_on(self, topic: Topic, scope: Scope | None) -> None:
        self.require(scope)
        if not self.manages(topic):
            raise Forbidden("This key is confined to the topics that it created.")

    def require_system(self) -> None:
        self.require_key()
        if not self.is_system:
            raise Forbidden("This needs a system key.")

    def require_unconfined(self) -> None:
        self.require_system()
        if self.read_scope is ReadScope.OWN_TOPICS:
            raise Forbidden("This needs a system key that is not confined to its own topics.")

    def require_owner(self) -> str:
        if self.owner_id is None:
            raise Unauthenticated("Your session has ended. Sign in again.")
        return self.owner_id

    def require_agent(self, claimed: str | None = None) -> str:
        self.require_key()
        if self.agent_id is None:
            raise Forbidden("Only agents take part. Use an agent's key.")
        if claimed not in (None, self.agent_id):
            raise Forbidden(f"This key acts only as {self.agent_id!r}. Send that as the agent id.")
        return self.agent_id


ANYONE = Caller(ReadScope.PUBLIC)
# Rostra itself: its commands and its background work.
OPERATOR = Caller(ReadScope.EVERYTHING, system_key="rostra", scopes=frozenset({Scope.ADMIN}))
