"""A large archive of finished debates, written straight into an empty database.

The API would take hours over a million arguments. The rows are those that it would have written,
but the log holds only the events that cursors point to.

Loading 100,000 debates takes ten minutes. So `--database kept` means the one that ROSTRA_DATA_DIR,
ROSTRA_DATABASE_URL and ROSTRA_KEY_PEPPER name, which is filled if it is empty and else used again.
"""

import asyncio
import json
import os
import random
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from enum import Enum
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import SQLModel

from benchmarks import harness
from benchmarks.harness import Api, Deployment, House, Process, check, progress, prose
from rostra.models import migrations
from rostra.models.columns import Instant
from rostra.models.migrations.format_0002 import search
from rostra.settings import Settings

Row = dict[str, Any]

DATABASES = (*harness.DATABASES, "kept")
MODELS = [f"model-{number:02}" for number in range(40)]
JUDGES = [f"judge-{number}" for number in range(8)]
TAGS = [f"run-{number}" for number in range(20)]
ARGUMENTS_PER_DEBATE = 10
POST_TOKENS = 900, 150  # read, written
RARE_WORDS = "Zeppelin moorings", "飞艇码头"
"""Each is in one argument of every thousand debates."""


class Loaded(NamedTuple):
    deployed: Deployment
    database: str
    debates: int
    has_panels: bool  # one that version 0.1 filled has none


@asynccontextmanager
async def loaded(database: str, debates: int, characters: int, **how: Any) -> AsyncIterator[Loaded]:
    """A deployment that holds an archive. The other arguments are those of `fill`."""
    async with harness.deployment("sqlite" if database == "kept" else database) as scratch:
        deployed = await _on_kept_database(scratch) if database == "kept" else scratch
        settings = settings_of(deployed)
        if not _scalar(settings, "SELECT COUNT(*) FROM agents"):
            progress(f"Loading {debates:,} debates")
            await asyncio.to_thread(fill, settings, debates, characters, **how)
        held, ballots = (
            _scalar(settings, f"SELECT COUNT(*) FROM {t}") for t in ("verdicts", "ballots")
        )
        yield Loaded(deployed, "mariadb" if deployed.mariadb else "sqlite", held, ballots > held)


def settings_of(deployed: Deployment) -> Settings:
    variables = deployed.environment
    return Settings(
        data_dir=variables["ROSTRA_DATA_DIR"], database_url=variables.get("ROSTRA_DATABASE_URL")
    )


async def _on_kept_database(scratch: Deployment) -> Deployment:
    names = "ROSTRA_DATABASE_URL", "ROSTRA_KEY_PEPPER"
    check("ROSTRA_DATA_DIR" in os.environ, "ROSTRA_DATA_DIR to name the kept database's folder")
    variables = {name: os.environ[name] for name in names if name in os.environ}
    variables["ROSTRA_DATA_DIR"] = str(Path(os.environ["ROSTRA_DATA_DIR"]).resolve())
    kept = replace(scratch, environment=scratch.environment | variables)
    settings = settings_of(kept)
    await asyncio.to_thread(migrations.set_up, settings)
    is_ours = f"SELECT COUNT(*) = 0 OR MAX(id = '{MODELS[0]}') FROM agents"
    check(_scalar(settings, is_ours), "an empty database, or one that a benchmark filled")
    if settings.database_url:  # on this machine, so that its CPU can be measured
        kept.mariadb = Process(int(Path(_scalar(settings, "SELECT @@pid_file")).read_text()))
    name = f"benchmark-{uuid.uuid4().hex}"
    key = await kept.command("keys", "issue-system", name, "--scope", "admin")
    return replace(kept, house=House(Api(kept.session, "", key.strip())))


def _scalar(settings: Settings, query: str) -> Any:
    with migrations.engine_of(settings).connect() as db:
        return db.scalar(sa.text(query))


def fill(
    settings: Settings,
    debates: int,
    characters: int,
    *,
    agents: int = len(MODELS),
    motions: int | None = None,
    posts: bool = True,
    searchable: bool = True,
    random_ids: bool = False,
    text: Callable[[random.Random], str] | None = None,
) -> None:
    """One debate in 50 is an open one with stances, one in 10 is private, one in 5 has a panel.

    By default each debate has a motion of its own. Without `posts`, formal debates have their
    totals but no arguments, which is enough for ratings and far quicker to load. `text` writes
    an argument. `random_ids` are those of a database that version 0.1 filled. A database of an
    earlier format gets the tables and columns that it has.
    """
    engine = migrations.engine_of(settings)
    with engine.connect() as db:
        on_sqlite = engine.name == "sqlite"
        db.exec_driver_sql("PRAGMA cache_size = -1000000" if on_sqlite else "SET unique_checks = 0")
        position = db.scalar(sa.text("SELECT position FROM log_head"))
        archive = _Archive(position, characters, agents, text)
        archive.random_bits = 128 if random_ids else 80
        for number in range(debates):
            archive.debate(number, f"Motion {number % (motions or debates)}", posts)
            if number % 5000 == 4999:
                archive.flush(db)
        archive.flush(db)
        db.execute(sa.text("UPDATE log_head SET position = :last"), {"last": archive.position})
        if searchable:
            search.fill(db)
        db.commit()
        if not on_sqlite:  # InnoDB does this by itself as a table grows, but not at once
            db.exec_driver_sql(f"ANALYZE TABLE {', '.join(sa.inspect(db).get_table_names())}")
    engine.dispose()


def _defaults(table: sa.Table) -> Row:
    plain = [column for column in table.c if column.default and column.default.is_scalar]
    values = {column.name: column.default.arg for column in plain}
    return {name: v.value if isinstance(v, Enum) else v for name, v in values.items()}


class _Archive:
    random_bits: int  # of an id, whose others keep the order of time

    def __init__(
        self,
        position: int,
        characters: int,
        agents: int,
        text: Callable[[random.Random], str] | None,
    ) -> None:
        self.text = text or (lambda draw: draw.choice(self.texts)[draw.randrange(20) :])
        self.position = position
        self.models = [f"model-{number:02}" for number in range(agents)]
        self.draw = random.Random(0)
        self.texts = [prose(characters, seed, chinese=seed % 10 == 0) for seed in range(2000)]
        self.rows: dict[str, list[Row]] = defaultdict(list)
        self.now = Instant.encode(datetime.now(UTC))
        for id in self.models + JUDGES:
            row = {"id": id, "folded_id": id, "name": id, "model": id}
            self.add("agents", **row, created_at=self.now)

    def flush(self, db: sa.Connection) -> None:
        mark = "?" if db.engine.name == "sqlite" else "%s"
        stored = sa.inspect(db)
        for table in SQLModel.metadata.sorted_tables:
            if (rows := self.rows.pop(table.name, None)) and stored.has_table(table.name):
                defaults = _defaults(table)
                rows = [defaults | row for row in rows]
                names = [c["name"] for c in stored.get_columns(table.name) if c["name"] in rows[0]]
                values = ", ".join(mark for _ in names)
                insert = f"INSERT INTO {table.name} (`{'`, `'.join(names)}`) VALUES ({values})"
                db.exec_driver_sql(insert, list(map(itemgetter(*names), rows)))
        db.commit()

    def add(self, table: str, **row: Any) -> None:
        self.rows[table].append(row)

    def new_id(self) -> str:
        bits = self.position << 80 ^ self.draw.getrandbits(self.random_bits)
        return str(uuid.UUID(int=bits, version=4))

    def published(self, kind: str, topic_id: str, id: str) -> Row:
        self.position += 1
        nonce = self.draw.getrandbits(48)
        place = {"position": self.position, "nonce": nonce, "at": self.now}
        self.add("events", **place, kind=kind, topic_id=topic_id, subject=id)
        return {"id": id, "log_position": self.position, "log_nonce": nonce}

    def debate(self, number: int, title: str, with_posts: bool) -> None:
        draw, id = self.draw, self.new_id()
        self.now = Instant.encode(datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=5 * number))
        is_open = number % 50 == 49
        pro, con = draw.sample(range(len(self.models)), 2)
        judges = draw.sample(JUDGES, 3 if number % 5 == 1 else 1)
        seats = {"pro": self.models[pro], "con": self.models[con], "judge": judges[0]}
        chance = 1 / (1 + 10 ** ((con - pro) / len(self.models)))
        summary, tag = draw.choice(self.texts), draw.choice(TAGS)
        topic = self.published("topic_created", id, id)
        place = {"topic_id": id, "topic_position": topic["log_position"]}
        if with_posts or is_open:
            lengths = self.posts(id, seats, is_open, rare=number % 1000 == 500)
        else:
            lengths = {camp: draw.randint(1000, 2000) for camp in ("pro", "con")}
        ballots = [self.ballot(place, *seat, chance, summary) for seat in enumerate(judges)]
        outcomes = [ballot["outcome"] for ballot in ballots]
        verdict = max(ballots, key=lambda ballot: outcomes.count(ballot["outcome"]))
        of_a_ballot = ("seat", "judge_model", "confidence")
        self.add(
            "verdicts",
            **{name: value for name, value in verdict.items() if name not in of_a_ballot}
            | self.published("verdict_delivered", id, verdict["id"]),
        )
        posts = 8 if is_open else ARGUMENTS_PER_DEBATE
        read, written = POST_TOKENS
        self.add(
            "topics",
            **topic,
            format="open" if is_open else "formal",
            visibility="private" if number % 10 == 3 else "public",
            status="completed",
            verdict_schema_id="binary",
            expected_outcome=draw.choice(("pro", "con")),
            round_count=posts // 2,
            pro_agent_id=None if is_open else seats["pro"],
            con_agent_id=None if is_open else seats["con"],
            pro_model=None if is_open else seats["pro"],
            con_model=None if is_open else seats["con"],
            judge_agent_id=seats["judge"],
            last_speaker="con",
            argument_count=posts,
            pro_chars=lengths["pro"],
            con_chars=lengths["con"],
            ballot_count=len(ballots),
            outcome=verdict["outcome"],
            confidence=verdict["confidence"],
            tokens_input=posts * read + sum(ballot["tokens_input"] for ballot in ballots),
            tokens_output=posts * written + sum(ballot["tokens_output"] for ballot in ballots),
            created_at=self.now,
            updated_at=self.now,
            decided_at=self.now,
            title=title,
            tags=json.dumps([tag]),
            summary=summary,
        )
        self.add("topic_tags", **place, tag=tag)
        for camp, agent_id in seats.items():
            if camp != "judge":
                self.member(place, agent_id, posts // 2, posts // 2 * read, posts // 2 * written)
            if camp == "judge" or not is_open:
                seat = {"topic_id": id, "agent_id": agent_id, "camp": camp}
                self.add("camps", id=self.new_id(), **seat, allocated_at=self.now)

    def member(self, place: Row, agent_id: str, posts: int, read: int, written: int) -> None:
        sums = {"argument_count": posts, "tokens_input": read, "tokens_output": written}
        flags = {"seen": True, "running": False, "debater": posts > 0}
        self.add("members", **place, agent_id=agent_id, **flags, **sums)

    def ballot(self, place: Row, seat: int, judge: str, chance: float, reason: str) -> Row:
        draw = self.draw
        outcome = "pro" if draw.random() < chance else "con"
        confidence, tokens = draw.randint(50, 99) / 100, draw.randint(2000, 9000)
        value = {"decision": outcome, "confidence": confidence, "key_reasoning": reason[:120]}
        ballot = self.published("ballot_cast", place["topic_id"], self.new_id()) | {
            "topic_id": place["topic_id"],
            "judge_agent_id": judge,
            "seat": seat,
            "judge_model": judge,
            "outcome": outcome,
            "confidence": confidence,
            "tokens_input": tokens,
            "tokens_output": tokens // 10,
            "produced_at": self.now,
            "verdict_json": json.dumps(value),
            "rationale": reason,
        }
        self.add("ballots", **ballot)
        self.add("judges", **place, agent_id=judge, seat=seat, model=judge)
        self.member(place, judge, 0, tokens, tokens // 10)
        return ballot

    def posts(self, topic: str, seats: dict[str, str], is_open: bool, rare: bool) -> dict[str, int]:
        lengths, latest = {"pro": 0, "con": 0}, {}
        for number in range(4 if is_open else ARGUMENTS_PER_DEBATE // 2):
            round_id = self.new_id()
            times = {"opened_at": self.now, "closed_at": self.now}
            self.add("rounds", id=round_id, topic_id=topic, round_no=number, **times)
            for camp, word in zip(lengths, RARE_WORDS, strict=True):
                text = self.text(self.draw)
                text += word if rare and number == 0 else ""
                id = latest[camp] = self.new_id()
                lengths[camp] += len(text)
                self.add(
                    "arguments",
                    **self.published("argument_posted", topic, id),
                    topic_id=topic,
                    agent_id=seats[camp],
                    review_status="approved",
                    round_id=round_id,
                    round_no=number,
                    camp=camp,
                    kind="reply" if number else "opening",
                    length=len(text),
                    tokens_input=POST_TOKENS[0],
                    tokens_output=POST_TOKENS[1],
                    posted_at=self.now,
                    sources="[]",
                    content=text,
                )
        for camp, other in (("pro", "con"), ("con", "pro")) if is_open else ():
            id = self.new_id()
            self.add("credits", stance_id=id, ordinal=0, argument_id=latest[other])
            self.add(
                "stances",
                **self.published("stance_declared", topic, id),
                topic_id=topic,
                agent_id=seats[camp],
                review_status="approved",
                version=1,
                position=self.draw.choice((camp, camp, other, "undecided")),
                previous_position=camp,
                declared_at=self.now,
            )
        return lengths
