"""MariaDB reads a page from where its cursor is, and not from the end of the list."""

import pytest

QUERY = """query ($status: [TopicStatus!], $after: String) {
  topics(filter: {status: $status}, first: 5, after: $after) { edges { cursor } }
}"""


@pytest.mark.parametrize("status", [[], ["DEBATING"], ["DEBATING", "COMPLETED"]])
async def test_a_page_in_the_middle_reads_few_rows(mysql, database_server, launch, status):
    gateway = await launch(mysql)
    await gateway.open_topic()
    [middle] = (await gateway.anyone.one(QUERY))["edges"]

    def sql(*statements):
        return database_server.sql(*statements, database=mysql["database_url"].rpartition("/")[2])

    def rows_read():
        return int(sql("SHOW GLOBAL STATUS LIKE 'Handler_read_prev'")[0][1])

    columns = [f"`{name}`" for name, *_ in sql("SHOW COLUMNS FROM topics")]
    fresh = {"`id`": "uuid()", "`log_position`": "(n - 2000) * 100"}  # before and after it
    sql(
        f"INSERT INTO topics ({', '.join(columns)}) WITH RECURSIVE tens (d) AS "
        "(SELECT 0 UNION ALL SELECT d + 1 FROM tens WHERE d < 59) "
        f"SELECT {', '.join(fresh.get(name, name) for name in columns)} FROM topics, "
        "(SELECT a.d * 60 + b.d AS n FROM tens a, tens b) numbers",
        "ANALYZE TABLE topics",
    )
    before = rows_read()
    page = await gateway.anyone.one(QUERY, status=status, after=middle["cursor"])
    assert len(page["edges"]) == 5 and rows_read() - before < 100
