"""Running a write: one transaction, again if it loses a race, once for each Idempotency-Key."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

from sqlmodel import select

from rostra.errors import BadInput, Conflict, NotFound, Unavailable
from rostra.models import tables
from rostra.models.engine.drivers import Contended
from rostra.models.engine.statements import Statement, param, prepare
from rostra.models.tables import IdempotencyRecord, Row
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.context import Runtime, WriteContext

T = TypeVar("T")
Action = Callable[[WriteContext], Awaitable[T]]

REMEMBERED_FOR = timedelta(hours=24)
MAX_KEY_LENGTH = 255
_ATTEMPTS = 6


class Idempotency(NamedTuple):
    key: str
    request: bytes  # all that makes it this request and no other


async def write(
    runtime: Runtime, caller: Caller, action: Action[T], idempotency: Idempotency | None = None
) -> T:
    """Runs `action` and commits. It goes on to the end even if the caller goes away."""
    if idempotency and not 0 < len(idempotency.key) <= MAX_KEY_LENGTH:
        raise BadInput(f"Use 1 to {MAX_KEY_LENGTH} characters.", field="Idempotency-Key")
    return await asyncio.shield(_attempts(runtime, caller, action, idempotency))


async def _attempts(
    runtime: Runtime, caller: Caller, action: Action[T], idempotency: Idempotency | None
) -> T:
    for attempt in range(_ATTEMPTS):
        try:
            async with runtime.database.transaction() as db:
                ctx = WriteContext(runtime, caller, db)
                result = await (_once(ctx, action, idempotency) if idempotency else action(ctx))
                if await db.commit():
                    runtime.announce()
                return result
        except Contended:
            await asyncio.sleep(0.005 * attempt)
    raise Unavailable("Other writes kept colliding with this one. Retry it.")


async def _once(ctx: WriteContext, action: Action[T], idempotency: Idempotency) -> T:
    """A second copy in flight collides on the record's id, and so runs again after the first."""
    record_id = _digest(f"{ctx.caller.identity}\0{idempotency.key}".encode())
    request_hash = _digest(idempotency.request)
    record = await ctx.db.first(_by_id(IdempotencyRecord), id=record_id)
    if record and record.expires_at > ctx.now:
        return cast(T, await _recall(ctx, record, request_hash))
    if record:
        ctx.db.execute(_FORGET, id=record_id, now=ctx.now)
    expires_at = ctx.now + REMEMBERED_FOR
    record = IdempotencyRecord(id=record_id, request_hash=request_hash, expires_at=expires_at)
    ctx.db.insert(record)
    result = await action(ctx)
    if isinstance(result, Row):
        ctx.db.update(record, result_table=type(result).__name__, result_id=vars(result)["id"])
    return result


async def _recall(ctx: WriteContext, record: IdempotencyRecord, request_hash: str) -> Row:
    if record.request_hash != request_hash:
        raise Conflict("This Idempotency-Key was used for another request. Use a new one.")
    if record.result_table is None:
        raise Conflict("This request already issued its key, which is shown once. Issue another.")
    model = getattr(tables, record.result_table)
    row: Row | None = await ctx.db.first(_by_id(model), id=record.result_id)
    if row is None:
        raise NotFound("What this request stored has since been deleted.")
    return row


_records = IdempotencyRecord.__table__
_FORGET = prepare(
    _records.delete().where(_records.c.id == param("id"), _records.c.expires_at <= param("now"))
)


@cache
def _by_id(model: type[Row]) -> Statement[Any]:
    return prepare(select(model).where(model.__table__.c.id == param("id")))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
