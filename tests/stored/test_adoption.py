"""`rostra migrate` adopts a database made by Dialectic v2's own SQL."""

import asyncio
import hashlib
import json
import re
import uuid
from contextlib import closing
from datetime import datetime, timedelta

import pytest
import sqlalchemy as sa
from pymysql.constants import CLIENT

from rostra.errors import CannotStart
from rostra.models import adoption, migrations
from rostra.settings import Settings
from tests.support import PEPPER, Gateway, prose, refused, rostra, shared
from tests.support.streams import EVENTS, history, subscribe

KEYS = {"Ada": "dk.first", "bo": "ada_second", "cy": "a" * 64, "gone": "dk.revoked"}
SYSTEM_KEY = "workflow-key"
TEXT = "Fares deter the poorest riders: 50% of them \\ 'say so'.\r\n  票价 🚌 Straße "


class Dialectic:
    """A database with a topic in each state, on a server nine hours east of UTC."""

    def __init__(self, server, now, folder):
        self.server, self.now = server, now
        self.name = server.create_database()
        self.settings = {
            "database_url": server.url(self.name),
            "key_pepper": PEPPER,
            "data_dir": folder,
            "rate_limits": False,
        }
        connection = server.connect(self.name, client_flag=CLIENT.MULTI_STATEMENTS)
        with closing(connection), connection.cursor() as self.cursor:
            self.cursor.execute(shared("published/dialectic-v2.sql").read_text())
            self.cursor.execute("SET time_zone = '+00:00'")
            self._fill()

    def at(self, hours):
        return self.now + timedelta(hours=hours)

    def sql(self, *statements):
        return self.server.sql("SET time_zone = '+00:00'", *statements, database=self.name)

    def _insert(self, table, **row):
        if not table.endswith("keys"):
            row.setdefault("id", str(uuid.uuid4()))
        marks = ", ".join(["%s"] * len(row))
        self.cursor.execute(f"INSERT {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])
        return row.get("id")

    def _topic(self, title, status, start, end, *, visibility="public", seated=False):
        topic = self._insert(
            "topics",
            title=title,
            summary=TEXT,
            visibility=visibility,
            verdict_schema_id="binary",
            status=status,
            created_at=self.at(min(start - 3, -1)),
            updated_at=self.at(min(start, 0)),
            signup_open_at=self.at(start - 2),
            signup_close_at=self.at(start - 1),
            debate_start_at=self.at(start),
            debate_end_at=self.at(end),
            creator_user_id=str(uuid.uuid4()),
        )
        for agent, camp in zip(KEYS, ("pro", "con", "judge") if seated else (), strict=False):
            seat = {"topic_id": topic, "agent_id": agent}
            offer = json.dumps([camp])
            self._insert("signups", **seat, willing_camps=offer, created_at=self.at(start - 1.5))
            self._insert("camps", **seat, camp=camp, allocated_at=self.at(start - 1))
        return topic

    def _round(self, topic, number, opened, closed, *camps):
        times = {"opened_at": self.at(opened), "closed_at": closed and self.at(closed)}
        round = self._insert("rounds", topic_id=topic, round_no=number, **times)
        for place, camp in enumerate(camps, 1):
            self._insert(
                "arguments",
                topic_id=topic,
                round_id=round,
                camp=camp,
                agent_id={"pro": "Ada", "con": "bo", "judge": "cy"}[camp],
                content=f"{camp} {number}: {TEXT}",
                posted_at=self.at(opened + place / 10),
            )

    def _fill(self):
        def hashed(key):
            return hashlib.sha256((PEPPER + key).encode()).hexdigest()

        issued = {"issued_at": self.at(-500)}
        for agent, key in KEYS.items():
            revoked = self.at(-1) if agent == "gone" else None
            self._insert(
                "agent_keys", agent_id=agent, key_hash=hashed(key), revoked_at=revoked, **issued
            )
        self._insert("system_keys", name="workflow", key_hash=hashed(SYSTEM_KEY), **issued)

        self.finished = self._topic("Finished", "completed", -100, -96, seated=True)
        self._round(self.finished, 0, -100, -99, "con", "pro")
        self._round(self.finished, 1, -99, -98, "pro", "judge", "con")
        self._insert(
            "verdicts",
            topic_id=self.finished,
            judge_agent_id="cy",
            verdict_json='{"decision": "con", "confidence": 0.75, "key_reasoning": "Cost"}',
            rationale=TEXT,
            tokens_input=900,
            produced_at=self.at(-97),
        )
        self.running = self._topic("Running", "debating", -9, 3, visibility="private", seated=True)
        self._round(self.running, 0, -9, -8, "pro", "con")
        self._round(self.running, 1, -8, None, "pro")
        self.unopened = self._topic("Unopened", "debating", -1, 8, seated=True)
        self.seated = self._topic("Seated", "signup_closed", 0.5, 5, seated=True)
        self.calling = self._topic("Calling", "signup_open", 1.5, 9, visibility="private")
        self.planned = self._topic("Planned", "created", 50, 60)
        self.cancelled = self._topic("Withdrawn", "cancelled", -30, -20)
        self.unattended = self._topic("Unattended", "signup_open", -2, 5)
        self.forgotten = self._topic("Forgotten", "debating", -80, -70, seated=True)
        self._round(self.forgotten, 0, -80, None, "pro")

    def rows(self, columns=None):
        """Every row of the tables given, or of them all, as (columns by table, rows)."""
        columns = columns or {
            table: ", ".join(f"`{c[0]}`" for c in self.sql(f"SHOW COLUMNS FROM {table}"))
            for (table,) in self.sql("SHOW TABLES")
        }
        rows = {(t, row) for t in columns for row in self.sql(f"SELECT {columns[t]} FROM {t}")}
        return columns, rows

    def adopt(self):
        with migrations.exclusively(Settings(**self.settings)) as connection:
            if migrations.is_dialectic(connection):
                adoption.adopt(connection, self.now)


@pytest.fixture
def dialectic(database_server, clock, tmp_path):
    database_server.sql("SET GLOBAL time_zone = '+09:00'")
    yield Dialectic(database_server, clock.now, tmp_path)
    database_server.sql("SET GLOBAL time_zone = DEFAULT")


@pytest.fixture
def serve(dialectic, stack, clock):
    async def serve(**settings):
        gateway = await stack.enter_async_context(Gateway(dialectic.settings | settings, clock))
        gateway.admin = gateway.client(SYSTEM_KEY)
        return gateway

    return serve


def definitions(server, database):
    tables = [table for (table,) in server.sql("SHOW TABLES", database=database)]
    created = (server.sql(f"SHOW CREATE TABLE {t}", database=database)[0][1] for t in tables)
    # Once a table has been restored from a dump, MySQL also spells out what each collation implies.
    plain = (each.replace("CHARACTER SET utf8mb4 COLLATE", "COLLATE") for each in created)
    return [sorted(re.split(r",?\n", definition)) for definition in plain]


async def test_the_command_keeps_every_row_and_leaves_rostras_own_tables(dialectic, mysql):
    columns, before = dialectic.rows()
    refusal, rehearsal = await asyncio.gather(
        rostra("keys", "list", **dialectic.settings),
        rostra("migrate", "--dry-run", **dialectic.settings),
    )
    assert refusal.returncode != 0
    assert "rostra migrate" in refusal.stderr
    assert rehearsal.returncode == 0, rehearsal.stderr
    listed = set(re.findall(r"[0-9a-f-]{36}", rehearsal.stdout))
    assert listed == {dialectic.unattended, dialectic.forgotten}
    assert dialectic.rows() == (columns, before)

    done = await rostra("migrate", **dialectic.settings)
    assert done.returncode == 0, done.stderr
    _, after = dialectic.rows(columns)
    assert before <= after
    assert [(table, row[1]) for table, row in after - before] == [("rounds", dialectic.unopened)]
    fresh = mysql["database_url"].rpartition("/")[2]
    assert definitions(dialectic.server, dialectic.name) == definitions(dialectic.server, fresh)


async def test_old_keys_and_finished_debates_work_as_if_made_here(dialectic, serve):
    dialectic.adopt()
    gateway = await serve()
    for agent in ("Ada", "bo", "cy"):
        assert (await gateway.client(KEYS[agent]).get("/me"))["agentId"] == agent
    with refused("UNAUTHENTICATED", "revoked"):
        await gateway.client(KEYS["gone"]).get("/me")
    assert "ORGANIZE" in (await gateway.admin.one("{ viewer { scopes } }"))["scopes"]
    with refused("FORBIDDEN"):
        await gateway.agent()

    topic = await gateway.anyone.get(f"/topics/{dialectic.finished}")
    assert datetime.fromisoformat(topic["debateStartAt"]) == dialectic.at(-100)
    assert (topic["roundCount"], topic["currentRound"]) == (2, None)
    assert (topic["verdict"]["outcome"], topic["verdict"]["rationale"]) == ("CON", TEXT)
    entries = (await gateway.anyone.get(f"/topics/{dialectic.finished}/entries"))["entries"]
    assert [(entry["kind"], entry["body"].removesuffix(TEXT)) for entry in entries] == [
        ("OPENING", "con 0: "),
        ("OPENING", "pro 0: "),
        ("REPLY", "pro 1: "),
        ("QUESTION", "judge 1: "),
        ("REPLY", "con 1: "),
    ]
    found = await gateway.anyone.graphql(
        """{ arguments(filter: {search: "STRASSE"}) { totalCount }
             topics(filter: {search: "finish", agentId: "bo"}) { nodes { title } }
             leaderboard { standings { agent { id } wins forfeits } } }"""
    )
    assert found["arguments"]["totalCount"] == 6  # and not those of the private topic
    assert found["topics"]["nodes"] == [{"title": "Finished"}]
    records = {
        s["agent"]["id"]: (s["wins"], s["forfeits"]) for s in found["leaderboard"]["standings"]
    }
    assert records == {"bo": (1, 1), "Ada": (1, 0)}  # bo never posted in "Forgotten"

    ((nonce,),) = dialectic.sql("SELECT nonce FROM events WHERE position = 0")
    events = await history(gateway.anyone, f"{nonce:024x}", 19, dialectic.finished)
    assert [event["__typename"] for event in events] == [
        *("TopicCreated", "StatusChanged", *["AgentSignedUp"] * 3, "StatusChanged"),
        *("CampsAllocated", "StatusChanged", "RoundOpened", *["ArgumentPosted"] * 2),
        *("RoundClosed", "RoundOpened", *["ArgumentPosted"] * 3, "RoundClosed"),
        *("VerdictDelivered", "StatusChanged"),
    ]


async def test_debates_go_on_and_the_clock_cancels_only_the_overdue(dialectic, serve):
    dialectic.adopt()
    gateway = await serve()
    pro, con, judge = (gateway.client(KEYS[agent]) for agent in ("Ada", "bo", "cy"))
    await gateway.wait(seconds=0)
    topics = (await gateway.admin.get("/topics"))["topics"]
    cancelled = {topic["title"] for topic in topics if topic["status"] == "CANCELLED"}
    assert cancelled == {"Withdrawn", "Unattended", "Forgotten"}

    running = dialectic.running
    with refused("NOT_FOUND"):
        await gateway.anyone.get(f"/topics/{running}")
    with refused("CONFLICT"):
        await pro.argue(running, prose())
    async with subscribe(judge, EVENTS, topicId=running, after=await judge.cursor()) as stream:
        await con.argue(running, prose(), round=1)
        kinds = [event["__typename"] for event in await stream.take(3)]
        assert kinds == ["ArgumentPosted", "RoundClosed", "RoundOpened"]
    current = "query ($id: ID!) { topic(id: $id) { currentRound { number deadline } } }"
    round = (await judge.one(current, id=running))["currentRound"]
    assert (round["number"], datetime.fromisoformat(round["deadline"])) == (2, dialectic.at(2))
    for speaker in (pro, con, pro, con):
        await speaker.argue(running, prose())
    verdict = {"decision": "pro", "confidence": 0.5, "key_reasoning": "Access"}
    await judge.post(f"/topics/{running}/verdict", value=verdict, rationale=prose())
    assert (await judge.get(f"/topics/{running}"))["status"] == "COMPLETED"

    assert await pro.argue(dialectic.unopened, prose(), round=0)
    assert await pro.post(f"/topics/{dialectic.calling}/signups", willingCamps=["PRO"])
    await gateway.wait(minutes=30)
    assert await con.argue(dialectic.seated, prose(), round=0)


async def test_steps_that_dialectic_left_half_taken_are_finished(dialectic, serve):
    dialectic.sql(
        f"UPDATE rounds SET closed_at = NULL WHERE topic_id = '{dialectic.running}'",
        f"UPDATE topics SET status = 'debating' WHERE id = '{dialectic.finished}'",
        f"DELETE FROM camps WHERE topic_id = '{dialectic.seated}'",
    )
    dialectic.adopt()
    gateway = await serve()
    await gateway.wait(seconds=0)
    assert await gateway.client(KEYS["bo"]).argue(dialectic.running, prose(), round=1)
    topics = {topic["title"]: topic for topic in (await gateway.admin.get("/topics"))["topics"]}
    assert topics["Running"]["currentRound"] == 2
    assert topics["Finished"]["status"] == "COMPLETED"
    assert topics["Seated"]["seats"] == {"pro": "Ada", "con": "bo", "judge": "cy"}


async def test_a_wrong_pepper_does_not_lock_out_the_right_one(dialectic, serve, clock):
    dialectic.settings["key_pepper"] = wrong = "a pepper that was typed wrongly"
    dialectic.adopt()
    clock.advance(minutes=1)
    mistaken = await serve()
    with refused("UNAUTHENTICATED"):
        await mistaken.client(KEYS["Ada"]).get("/me")
    assert await (await mistaken.system("admin")).cursor()
    await mistaken.stop()

    right = await serve(key_pepper=PEPPER)
    assert await right.client(KEYS["Ada"]).get("/me")
    await right.stop()

    started = await rostra("keys", "list", **dialectic.settings | {"key_pepper": wrong})
    assert started.returncode != 0
    assert "ROSTRA_KEY_PEPPER" in started.stderr


async def test_spellings_that_the_old_collation_equated_stay_one(dialectic, serve):
    dialectic.sql(
        "UPDATE camps SET agent_id = 'ADA' WHERE agent_id = 'Ada'",
        "UPDATE arguments SET agent_id = 'ada', topic_id = UPPER(topic_id) WHERE agent_id = 'Ada'",
        "UPDATE topics SET verdict_schema_id = 'Binary'",
    )
    dialectic.adopt()
    gateway = await serve()
    agents = (await gateway.admin.one("{ agents { nodes { id } } }"))["nodes"]
    assert sorted(agent["id"] for agent in agents) == sorted(KEYS)
    mine = await gateway.client(KEYS["Ada"]).get(f"/topics/{dialectic.running}/participation")
    assert (mine["camp"], mine["opening"]["agentId"]) == ("PRO", "Ada")


class Interruption(BaseException):
    pass


def test_an_adoption_interrupted_at_each_stage_can_be_run_again(dialectic):
    columns, before = dialectic.rows()
    stages = [
        "RENAME TABLE",
        "CREATE TABLE topics",
        "INSERT INTO arguments",
        "UPDATE installation",
        "CREATE TABLE alembic_version",
        "INSERT INTO alembic_version",
        "DROP TABLE IF EXISTS dialectic_camps",
    ]

    def interrupt(connection, cursor, statement, *_):
        if stages and statement.strip().startswith(stages[0]):
            connection.invalidate()  # as when the process is killed
            raise Interruption

    sa.event.listen(sa.Engine, "after_cursor_execute", interrupt)
    try:
        while stages:
            with pytest.raises(Interruption):
                dialectic.adopt()
            with pytest.raises(CannotStart, match="rostra migrate"):
                migrations.set_up(Settings(**dialectic.settings))
            del stages[0]
    finally:
        sa.event.remove(sa.Engine, "after_cursor_execute", interrupt)

    dialectic.adopt()
    assert before <= dialectic.rows(columns)[1]
    assert dialectic.sql("SHOW TABLES LIKE 'dialectic%'") == []
    assert dialectic.sql("SELECT COUNT(*) FROM events WHERE kind = 'topic_created'") == [(9,)]
    assert dialectic.sql("SELECT version_num FROM alembic_version") == [(migrations.REVISIONS[-1],)]


def test_what_adoption_would_lose_is_refused_before_anything_changes(dialectic):
    surprises = {
        "topics.notes": ("ALTER TABLE topics ADD notes TEXT", "ALTER TABLE topics DROP notes"),
        "table events": ("CREATE TABLE events (id INT)", "DROP TABLE events"),
        "table webhooks": ("CREATE TABLE webhooks (id INT)", "DROP TABLE webhooks"),
        "table search_topics": ("CREATE TABLE search_topics (id INT)", "DROP TABLE search_topics"),
        "table votes": (
            "CREATE TABLE votes (id CHAR(36), FOREIGN KEY (id) REFERENCES topics (id))"
            " DEFAULT CHARSET = utf8mb4",
            "DROP TABLE votes",
        ),
        "trigger tidy": (
            "CREATE TRIGGER tidy BEFORE INSERT ON topics FOR EACH ROW SET NEW.title = ''",
            "DROP TRIGGER tidy",
        ),
        "invalid issued_at": (
            "UPDATE IGNORE system_keys SET issued_at = 0",
            "UPDATE system_keys SET issued_at = NOW()",
        ),
    }
    for mention, (do, undo) in surprises.items():
        dialectic.sql(do)
        tables = dialectic.sql("SHOW TABLES")
        with pytest.raises(CannotStart, match=mention):
            dialectic.adopt()
        assert dialectic.sql("SHOW TABLES") == tables
        dialectic.sql(undo)
