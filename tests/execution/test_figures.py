"""A query with figures in it, while the log grows."""

import asyncio

import pytest

from rostra.resolvers.analytics import results, totals
from rostra.resolvers.core import sharing
from tests.support import until


@pytest.fixture
def write_after(sqlite_gateway, monkeypatch):
    """Has a topic created each time that a module's read ends."""

    def install(module, name):
        read = getattr(module, name)

        async def then_write(*arguments, **named):
            found = await read(*arguments, **named)
            await sqlite_gateway.open_topic()
            return found

        monkeypatch.setattr(module, name, then_write)

    return install


async def test_a_querys_figures_agree_with_each_other(sqlite_gateway, executor, write_after):
    gateway = executor(sqlite_gateway)
    await gateway.open_topic()
    write_after(totals, "_overall")
    assert await gateway.anyone.one("{ totals { overall { debates } byStatus { debates } } }") == {
        "overall": {"debates": 1},
        "byStatus": [{"debates": 1}],
    }


@pytest.mark.parametrize("figure", ["totals { overall { debates } }", "leaderboard { unrated }"])
async def test_lists_beside_a_figure_stand_at_the_cursor(
    sqlite_gateway, executor, write_after, figure
):
    gateway = executor(sqlite_gateway)
    await gateway.open_topic()
    cursor = await gateway.anyone.cursor()
    write_after(totals, "_overall")
    write_after(results, "read")
    query = f"{{ before: topics {{ totalCount }} {figure} after: topics(first: 1) {{ totalCount }}"
    answer = await gateway.anyone.graphql(query + " cursor }")
    assert answer["before"] == answer["after"] == {"totalCount": 1}
    assert answer["cursor"] == cursor


async def test_equal_queries_for_figures_run_once_for_those_who_may_read_the_same(
    sqlite_gateway, monkeypatch
):
    gateway, read, reads, finish = sqlite_gateway, totals._overall, [], asyncio.Event()
    await gateway.open_topic(visibility="PRIVATE")

    async def held(ctx, where):
        reads.append(ctx.caller)
        await finish.wait()
        return await read(ctx, where)

    monkeypatch.setattr(totals, "_overall", held)
    callers = [gateway.admin, *[gateway.anyone] * 5]
    asked = asyncio.gather(*(each.one("{ totals { overall { debates } } }") for each in callers))
    await until(lambda: sum(each.askers for each in sharing._latest.values()) == 6)
    finish.set()
    assert [each["overall"]["debates"] for each in await asked] == [1, 0, 0, 0, 0, 0]
    assert len(reads) == 2
