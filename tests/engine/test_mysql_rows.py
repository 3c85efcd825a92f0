"""Rostra's row reader against PyMySQL's own, across every size of value and of packet."""

import random
from contextlib import closing

import pytest
from sqlalchemy import make_url

from rostra.errors import Unavailable
from rostra.models.engine.drivers import mysql_rows
from rostra.models.engine.drivers.mysql import MysqlConnection


@pytest.fixture
async def connection(mysql):
    with closing(
        await MysqlConnection.open(make_url(mysql["database_url"]), "autocommit")
    ) as opened:
        yield opened


async def test_rows_are_those_that_pymysql_reads(connection, database_server, monkeypatch):
    chance = random.Random(0)
    lengths = [0, 1, 249, 250, 251, 252, 65_520, 65_535, 65_536, 200_000, "NULL"]
    selects = [
        f"SELECT REPEAT('x', {chance.choice(lengths + [7] * 30)}), {number}, '辩🚌', "
        f"CAST(REPEAT(CHAR(254), {chance.choice([0, 3, 300, 'NULL'])}) AS BINARY)"
        for number in range(700)  # the packets' counter wraps at 256
    ]
    sql = " UNION ALL ".join(selects)
    with database_server.connect() as plain, plain.cursor() as cursor:
        cursor.execute(sql)
        expected = list(cursor.fetchall())

    slowly, read_slowly = [], mysql_rows._Result._read_row_from_packet

    def noting(result, packet):
        slowly.append(packet)
        return read_slowly(result, packet)

    monkeypatch.setattr(mysql_rows._Result, "_read_row_from_packet", noting)
    assert await connection._send(f"{sql}; DO 0; {sql}") == expected * 2
    assert 0 < len(slowly) < len(expected)


async def test_an_error_after_some_rows_is_not_taken_for_the_end(connection):
    numbers = "(SELECT 1 AS n UNION ALL SELECT 2) AS numbers"
    with pytest.raises(Unavailable):
        await connection._send(f"SELECT n * 9223372036854775807 FROM {numbers}")
