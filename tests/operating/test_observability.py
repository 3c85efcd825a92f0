"""What an operator sees: the log and the metrics."""

import json
import logging
import sys

import pytest

from rostra import logs
from tests.support import prose, until
from tests.support.streams import POSTS, metric, subscribe, subscribers_are


def record(message, *arguments):
    failure = sys.exc_info() if sys.exception() else None
    return logging.LogRecord("rostra", logging.ERROR, "", 0, message, arguments, failure)


@pytest.mark.parametrize("formatter", [logs.JsonFormatter(), logs.TextFormatter()])
async def test_a_secret_quoted_by_an_error_is_blanked(sqlite_gateway, formatter):
    keys = [sqlite_gateway.admin.key, (await sqlite_gateway.agent()).key]
    try:
        raise ValueError(f"cannot reach mysql://rostra:hunter2@db/rostra with {keys[0]}")
    except ValueError:
        line = formatter.format(record("got %s and Bearer %s", keys[1], "dialectic-old-key"))
    assert "mysql://rostra:***@db/rostra" in line
    assert [secret for secret in (*keys, "hunter2", "dialectic-old-key") if secret in line] == []


@pytest.mark.parametrize("formatter", [logs.JsonFormatter(), logs.TextFormatter()])
def test_a_callers_text_cannot_pose_as_a_log_line(formatter):
    line = formatter.format(record("bad title %s", "x\nERROR forged\u2028\x1b[2J"))
    assert "forged" in line
    assert line.isprintable()


async def test_the_log_is_json_and_ties_a_failure_to_its_request(mysql, database_server, spawn):
    gateway = await spawn(mysql)
    agent = await gateway.agent()
    database = mysql["database_url"].rpartition("/")[2]
    database_server.sql("RENAME TABLE topics TO misplaced", database=database)
    try:
        response = await agent.request("GET", "/api/v1/topics")
    finally:
        database_server.sql("RENAME TABLE misplaced TO topics", database=database)
    await gateway.stop()

    assert response.json()["code"] == "INTERNAL"
    assert "topics" not in response.json()["detail"]
    lines = [json.loads(line) for line in gateway.output.splitlines()]
    assert all({"time", "level", "logger", "message"} <= line.keys() for line in lines)
    (failure,) = (
        line
        for line in lines
        if line.get("request_id") == response.headers["x-request-id"] and "exception" in line
    )
    assert "topics" in failure["exception"]
    assert agent.key not in gateway.output
    assert gateway.admin.key not in gateway.output


async def test_metrics_need_a_system_key(sqlite_gateway):
    gateway = sqlite_gateway
    callers = gateway.anyone, await gateway.agent(), await gateway.system("read")
    assert [(await c.request("GET", "/metrics")).status_code for c in callers] == [401, 403, 200]


async def test_metrics_go_on_while_the_database_is_down(mysql, database_server, launch):
    gateway = await launch(mysql)
    revoked, agent = await gateway.system("read"), await gateway.agent()
    assert (await revoked.request("GET", "/metrics")).status_code == 200
    await gateway.system("read", name=revoked.id)
    await gateway.anyone.cursor()
    await database_server.kill()
    gateway.app.gateway.key_cache.on_lost()  # as happens some seconds into an outage

    assert (await gateway.http.get("/readyz")).status_code == 503
    assert await metric(gateway, "rostra_requests_total", door="web", status="503") == 1
    for caller in (gateway.anyone, agent, revoked):
        assert (await caller.request("GET", "/metrics")).status_code == 503


async def test_metrics_count_subscribers_deliveries_and_requests(sqlite_gateway):
    gateway = sqlite_gateway
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    async with subscribe(judge, POSTS) as one, subscribe(judge, POSTS, "sse") as two:
        await until(subscribers_are(gateway, 2))
        await pro.argue(topic, prose())
        assert await one.next() == await two.next()
    for _ in range(3):
        await judge.get(f"/topics/{topic}")
    await judge.request("GET", "/api/v1/topics/unknown")

    assert await metric(gateway, "rostra_delivery_lag_seconds_count") == 2
    assert await metric(gateway, "rostra_requests_total", door="rest", status="200") == 3
    assert await metric(gateway, "rostra_requests_total", door="rest", status="404") == 1
    assert await metric(gateway, "rostra_request_seconds_count", door="rest") == 4
    assert await metric(gateway, "rostra_pool_size", pool="writes") == 1
