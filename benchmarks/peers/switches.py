"""`python -m benchmarks.peers.switches SHORTCUT serve ...` is Rostra with that shortcut off."""

import gc
import sys
from functools import partial

import prometheus_client

from rostra import cli, metrics, server
from rostra.caches.answers import AnswerCache
from rostra.models.engine.drivers import mysql, sqlite, took_too_long
from rostra.models.engine.groups import WriteGroups
from rostra.resolvers.core import parts
from rostra.resolvers.core.context import ReadPattern
from rostra.schema.execution import coalescing, operations
from rostra.schema.execution.operations import Operation


def coalescing_off() -> None:
    coalescing.MAX_BATCH = 1


def group_commit_off() -> None:
    WriteGroups.join = lambda *_: None


def one_reply_off() -> None:
    mysql._MOST_REPLIES = sys.maxsize


def reading_ahead_off() -> None:
    parts._MOST_TOPICS = 0


def head_with_read_off() -> None:
    Operation.sees_head = lambda *_: False
    operations.ReadPattern = lambda wants_head: ReadPattern()


def inline_sqlite_off() -> None:
    allow = sqlite.SqliteConnection._allow

    def never_inline(connection: sqlite.SqliteConnection, seconds: float) -> None:
        if seconds == sqlite._INLINE_SECONDS:
            raise took_too_long()
        allow(connection, seconds)

    sqlite.SqliteConnection._allow = never_inline


def gc_tuning_off() -> None:
    server.Collector = gc.enable


def own_executor_off() -> None:
    Operation.needs_strawberry = lambda *_: True


def answer_cache_off() -> None:
    AnswerCache.would_keep = lambda *_: False


def own_histogram_off() -> None:
    new = partial(prometheus_client.Histogram, "any", "", registry=None, buckets=metrics._BOUNDS)

    class Theirs:
        def __init__(self) -> None:
            self._observe = new().observe

        def observe(self, seconds: float, times: int = 1) -> None:
            for _ in range(times):
                self._observe(seconds)

    metrics._Histogram = Theirs


if __name__ == "__main__":
    globals()[f"{sys.argv.pop(1).replace('-', '_')}_off"]()
    cli.main()
