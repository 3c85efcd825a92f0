"""Running a write: one transaction, again if it loses a race, once for each Idempotency-Key."""

import asyncio
import hashlib
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

from sqlmodel import select

from rostra.allowance.meter import Meter
from rostra.errors import BadInput, Conflict, Forbidden, NeedsRevision, NotFound, Unavailable
from rostra.models import tables
from rostra.models.engine.drivers import Contended
from rostra.models.engine.statements import Statement, param, prepare
from rostra.models.engine.transaction import Transaction
from rostra.models.events import EventKind
from rostra.models.tables import IdempotencyRecord, Row
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.context import Runtime, WriteContext

T = TypeVar("T")
Action = Callable[[WriteContext], Awaitable[T]]

REMEMBERED_FOR = timedelta(hours=24)
MAX_KEY_LENGTH = 255
_ATTEMPTS = 12


class Idempotency(NamedTuple):
    key: str
    request: bytes  # all that makes it this request and no other


class Writes:
    """The writes of one transaction. Each sees what the others did as if it were committed."""

    def __init__(
        self, runtime: Runtime, caller: Caller, db: Transaction, idempotency: Idempotency | None
    ) -> None:
        self.db = db
        self.count = 0
        self.has_issued_secret = False
        self._runtime = runtime
        self._caller = caller
        self._idempotency = idempotency

    async def run(self, action: Action[T]) -> T:
        if self.count:
            await self.db.publish()
            await self.db.meter.pace()
        ctx, idempotency = WriteContext(self._runtime, self._caller, self.db), self._idempotency
        result = await (_once(ctx, action, idempotency, self.count) if idempotency else action(ctx))
        self.count += 1
        self.has_issued_secret |= not isinstance(result, Row | str | None)
        return result


async def write(
    runtime: Runtime, caller: Caller, action: Action[T], idempotency: Idempotency | None = None
) -> T:
    """Runs `action` and commits."""
    return await write_together(runtime, caller, lambda writes: writes.run(action), idempotency)


async def write_together(
    runtime: Runtime,
    caller: Caller,
    work: Callable[[Writes], Awaitable[T]],
    idempotency: Idempotency | None = None,
    meter: Meter | None = None,
    *,
    is_single: bool = False,
) -> T:
    """Commits all of `work`'s writes or none. It goes on to the end if the caller goes away.

    An agent's write changes only the topic that it locks, so a single one can join a group.
    """
    if idempotency and not 0 < len(idempotency.key) <= MAX_KEY_LENGTH:
        raise BadInput(f"Use 1 to {MAX_KEY_LENGTH} characters.", field="Idempotency-Key")

    database = runtime.database

    async def attempts() -> T:
        grouped = None
        if is_single and caller.agent_id and meter:
            grouped = database.write_groups.join(meter.account)
        for attempt in range(_ATTEMPTS):
            try:
                async with grouped or database.transaction(meter) as db:
                    result = await work(Writes(runtime, caller, db, idempotency))
                    await db.commit()
            except Contended:
                if not grouped:  # at random, or the same writes would meet again
                    await asyncio.sleep(random.uniform(0, min(0.005 * 2**attempt, 0.5)))
                grouped = None
                continue
            if db.kinds:
                runtime.announce()
            if EventKind.TEXT_ERASED in db.kinds:
                await _remove_traces(runtime)
            return result
        raise Unavailable("Other writes kept colliding with this one. Retry it.")

    return await asyncio.shield(attempts())


async def _remove_traces(runtime: Runtime) -> None:
    if runtime.database.wal:
        await runtime.database.wal.empty()
    if runtime.catch_up:
        with suppress(Unavailable):  # caches are emptied too when the log is lost
            await runtime.catch_up()


async def _once(ctx: WriteContext, action: Action[T], idempotency: Idempotency, place: int) -> T:
    """A second copy in flight collides on the record's id, and so runs again after the first."""
    later = f"\0{place}" if place else ""
    record_id = _digest(f"{ctx.caller.identity}\0{idempotency.key}{later}".encode())
    request_hash = _digest(idempotency.request)
    if (
        earlier := await ctx.db.peek(_by_id(IdempotencyRecord), id=record_id)
    ) and earlier.expires_at > ctx.now:
        return cast(T, await _recall(ctx, earlier, request_hash))
    try:
        result = await action(ctx)
    except (BadInput, Conflict, Forbidden, NeedsRevision, NotFound):
        ctx.db.discard()
        record = await ctx.db.first(_by_id(IdempotencyRecord), id=record_id)
        if record and record.expires_at > ctx.now:  # what the first copy stored is the cause
            raise Contended from None
        raise
    if earlier:
        ctx.db.execute(_FORGET, id=record_id, now=ctx.now)
    made: dict[str, str] = {}
    if isinstance(result, Row):
        made = {"result_table": type(result).__name__, "result_id": vars(result)["id"]}
    elif isinstance(result, str) and result.encode() in idempotency.request:  # and so no secret
        made = {"result_id": result}
    expires_at = ctx.now + REMEMBERED_FOR
    ctx.db.insert(
        IdempotencyRecord(id=record_id, request_hash=request_hash, expires_at=expires_at, **made)
    )
    return result


async def _recall(ctx: WriteContext, record: IdempotencyRecord, request_hash: str) -> Row | str:
    if record.request_hash != request_hash:
        raise Conflict("This Idempotency-Key was used for another request. Use a new one.")
    if record.result_id is None:
        raise Conflict("This request already issued its key, which is shown once. Issue another.")
    if record.result_table is None:
        return record.result_id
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
