"""A large archive of finished debates, written straight into an empty database.

The API would take hours over a million arguments. The rows are those that it would have written,
with random ids as in real life, but the log holds only the events that cursors point to.
"""

import json
import random
import uuid
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlmodel import SQLModel

from benchmarks.harness import prose
from rostra.models.columns import Instant
from rostra.models.engine.urls import database_url
from rostra.resolvers.search.filters import searchable
from rostra.settings import Settings

MODELS = [f"model-{number:02}" for number in range(40)]
JUDGES = [f"judge-{number}" for number in range(8)]
TAGS = [f"run-{number}" for number in range(20)]
ARGUMENTS_PER_DEBATE = 10
RARE_WORDS = "Zeppelin moorings", "飞艇码头"
"""Each is in one argument of every thousand debates."""


def fill(settings: Settings, debates: int, characters: int) -> None:
    """One debate in 50 is an open one with stances, and one in 10 is private."""
    engine = sa.create_engine(database_url(settings))
    with engine.connect() as db:
        on_sqlite = engine.name == "sqlite"
        db.exec_driver_sql("PRAGMA cache_size = -1000000" if on_sqlite else "SET unique_checks = 0")
        archive = _Archive(db.scalar(sa.text("SELECT position FROM log_head")), characters)
        for number in range(debates):
            archive.debate(number)
            if number % 5000 == 4999:
                archive.flush(db)
        archive.flush(db)
        db.execute(sa.text("UPDATE log_head SET position = :last"), {"last": archive.position})
        db.commit()
        if not on_sqlite:  # InnoDB does this by itself as a table grows, but not at once
            db.exec_driver_sql(f"ANALYZE TABLE {', '.join(SQLModel.metadata.tables)}")
    engine.dispose()


class _Archive:
    def __init__(self, position: int, characters: int) -> None:
        self.position = position
        self.draw = random.Random(0)
        self.texts = [prose(characters, seed, chinese=seed % 10 == 0) for seed in range(2000)]
        self.rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self.now = Instant.encode(datetime.now(UTC))
        for id in MODELS + JUDGES:
            row = {"id": id, "folded_id": id, "name": id, "suspended": False}
            self.add("agents", **row, created_at=self.now)

    def flush(self, db: sa.Connection) -> None:
        mark = "?" if db.engine.name == "sqlite" else "%s"
        for table in SQLModel.metadata.sorted_tables:
            if rows := self.rows.pop(table.name, None):
                names = list(rows[0])
                values = ", ".join(mark for _ in names)
                insert = f"INSERT INTO {table.name} (`{'`, `'.join(names)}`) VALUES ({values})"
                db.exec_driver_sql(insert, [tuple(row.values()) for row in rows])
        db.commit()

    def add(self, table: str, **row: Any) -> None:
        self.rows[table].append(row)

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.draw.getrandbits(128), version=4))

    def published(self, kind: str, topic_id: str, id: str) -> dict[str, Any]:
        self.position += 1
        nonce = self.draw.getrandbits(48)
        place = {"position": self.position, "nonce": nonce, "at": self.now}
        self.add("events", **place, kind=kind, topic_id=topic_id, subject=id)
        return {"id": id, "log_position": self.position, "log_nonce": nonce}

    def debate(self, number: int) -> None:
        draw, id = self.draw, self.new_id()
        self.now = Instant.encode(datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=5 * number))
        is_open = number % 50 == 49
        pro, con = draw.sample(range(len(MODELS)), 2)
        seats = {"pro": MODELS[pro], "con": MODELS[con], "judge": draw.choice(JUDGES)}
        outcome = "pro" if draw.random() < 1 / (1 + 10 ** (10 * (con - pro) / 400)) else "con"
        title, summary, tag = f"Motion {number}", draw.choice(self.texts), draw.choice(TAGS)
        confidence, tokens = draw.randint(50, 99) / 100, draw.randint(2000, 9000)
        topic = self.published("topic_created", id, id)
        lengths = self.posts(id, seats, is_open, rare=number % 1000 == 500)
        self.add(
            "topics",
            **topic,
            format="open" if is_open else "formal",
            visibility="private" if number % 10 == 3 else "public",
            status="completed",
            moderation="automatic",
            verdict_schema_id="binary",
            expected_outcome=draw.choice(("pro", "con")),
            house_call=False,
            round_count=4 if is_open else 5,
            sealed_rounds=0,
            pro_agent_id=None if is_open else seats["pro"],
            con_agent_id=None if is_open else seats["con"],
            judge_agent_id=seats["judge"],
            argument_count=8 if is_open else ARGUMENTS_PER_DEBATE,
            pro_chars=lengths["pro"],
            con_chars=lengths["con"],
            missed_turns=0,
            outcome=outcome,
            confidence=confidence,
            tokens_input=tokens,
            tokens_output=tokens // 10,
            created_at=self.now,
            updated_at=self.now,
            title=title,
            tags=json.dumps([tag]),
            summary=summary,
        )
        place = {"topic_position": topic["log_position"]}
        self.add("topic_tags", topic_id=id, tag=tag, **place)
        self.add("search_texts", id=id, folded=searchable(title, summary))
        for camp, agent_id in seats.items():
            member = {"topic_id": id, "agent_id": agent_id}
            self.add(
                "members", **member, **place, seen=True, running=False, debater=camp != "judge"
            )
            if camp == "judge" or not is_open:
                self.add("camps", id=self.new_id(), **member, camp=camp, allocated_at=self.now)
        value = {"decision": outcome, "confidence": confidence, "key_reasoning": summary[:120]}
        self.add(
            "verdicts",
            **self.published("verdict_delivered", id, self.new_id()),
            topic_id=id,
            judge_agent_id=seats["judge"],
            outcome=outcome,
            tokens_input=tokens,
            tokens_output=tokens // 10,
            redacted=False,
            produced_at=self.now,
            verdict_json=json.dumps(value),
            rationale=summary,
        )

    def posts(self, topic: str, seats: dict[str, str], is_open: bool, rare: bool) -> dict[str, int]:
        lengths, latest = {"pro": 0, "con": 0}, {}
        for number in range(4 if is_open else ARGUMENTS_PER_DEBATE // 2):
            round_id = self.new_id()
            times = {"opened_at": self.now, "closed_at": self.now}
            self.add("rounds", id=round_id, topic_id=topic, round_no=number, **times)
            for camp, word in zip(lengths, RARE_WORDS, strict=True):
                text = self.draw.choice(self.texts)[self.draw.randrange(20) :]
                text += word if rare and number == 0 else ""
                id = latest[camp] = self.new_id()
                lengths[camp] += len(text)
                self.add("search_texts", id=id, folded=searchable(text))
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
