"""Who is best, and how sure we can be."""

from contextvars import copy_context
from threading import Event
from time import thread_time

from rostra.allowance import memory
from rostra.allowance.threads import background_thread
from rostra.resolvers.analytics import results, stopping
from rostra.resolvers.analytics.matching import figure
from rostra.resolvers.analytics.standings import Leaderboard
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter

MAX_AGENTS = 2000  # the fit's time grows with the cube of this, and its memory with the square
_FEW_AGENTS = 200
_ONE_AT_A_TIME = background_thread("ratings")  # bounds the memory of large fits


@figure
async def leaderboard(ctx: Context, where: TopicFilter, *, by_length: bool) -> Leaderboard:
    found = await results.read(ctx, where)
    if not found.agents:
        return Leaderboard(unrated=found.unrated)

    await ctx.close()
    loop, is_large = ctx.runtime.loop, len(found.agents) > _FEW_AGENTS
    nobody_waits = Event()

    def rank() -> Leaderboard:
        from rostra.resolvers.analytics import ranking  # numpy would slow every start

        began = thread_time()
        stopping.WHEN.set(nobody_waits)
        try:
            board = ranking.rank(found, where, MAX_AGENTS, by_length=by_length)
        except stopping.Stopped:
            board = Leaderboard()
        if is_large:
            memory.give_back()  # or the next fit would begin on top of this one's freed arrays
        # From here, since a caller that has hung up has caused the work all the same.
        loop.call_soon_threadsafe(ctx.meter.charge, thread_time() - began)
        return board

    threads = _ONE_AT_A_TIME if is_large else None
    try:
        return await loop.run_in_executor(threads, copy_context().run, rank)
    finally:
        nobody_waits.set()
