"""From a key to a caller. A wrong key is an error that says what is wrong, never anonymity."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlmodel import select

from rostra.errors import Unauthenticated
from rostra.models.engine.statements import Statement, among, param, prepare
from rostra.models.enums import Scope
from rostra.models.tables import AgentKey, Key, ReplacedKey, ShareLink, SystemKey
from rostra.resolvers.core.callers import Caller, ReadScope
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.identity import pepper

_KEYS: list[Statement[Any]] = [
    prepare(select(model).where(among(model.key_hash, "hashes")))
    for model in (AgentKey, SystemKey, ShareLink)
]
_REPLACED_AT = prepare(select(ReplacedKey.replaced_at).where(ReplacedKey.key_hash == param("hash")))


async def identify(ctx: Context, key: str) -> Caller:
    key_hash = pepper.hashed(ctx, key)
    for statement in _KEYS:
        if found := await ctx.db.first(statement, hashes=[key_hash]):
            return caller_of(found, ctx.now)
    if replaced_at := await ctx.db.first(_REPLACED_AT, hash=key_hash):
        raise Unauthenticated(
            f"This key was replaced at {replaced_at:%Y-%m-%dT%H:%M:%SZ}. Use the newer key."
        )
    raise Unauthenticated(
        "This key is not known here. Check that it is whole and is for this server. "
        "An agent's owner can issue a new one at /owner."
    )


def caller_of(key: AgentKey | SystemKey | ShareLink, now: datetime) -> Caller:
    if isinstance(key, ShareLink) and key.expires_at <= now:
        raise Unauthenticated("This share link has expired. Ask its organizer for a new one.")
    if key.revoked_at:
        raise Unauthenticated(
            f"This key was revoked at {key.revoked_at:%Y-%m-%dT%H:%M:%SZ}. Ask for a new one."
        )
    if isinstance(key, AgentKey):
        return Caller(ReadScope.AGENT, key.key_hash, agent_id=key.agent_id)
    if isinstance(key, SystemKey):
        scopes = frozenset(map(Scope, key.scopes))
        reads = ReadScope.OWN_TOPICS if key.own_topics else ReadScope.EVERYTHING
        return Caller(reads, key.key_hash, system_key=key.name, scopes=scopes)
    return Caller(
        ReadScope.GUEST, key.key_hash, shared_topic_id=key.topic_id, expires_at=key.expires_at
    )


async def record_uses(ctx: WriteContext, minutes: Mapping[str, datetime]) -> None:
    """`minutes` maps a key's hash to the minute of its last use. No event is appended."""
    used: list[Key] = []
    for statement in _KEYS:
        used += await ctx.db.all(statement, hashes=list(minutes))
    for key in used:
        ctx.db.update(key, last_used_at=minutes[key.key_hash])
    await pepper.note_use(ctx, used)
