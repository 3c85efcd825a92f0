"""The part of Rostra's schema that the benchmark uses, on Strawberry as it comes."""

import argparse
import asyncio
import hashlib
import os
import uuid
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

import aiomysql
import strawberry
import uvicorn
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from strawberry.asgi import GraphQL
from strawberry.dataloader import DataLoader

Row = dict[str, Any]


@strawberry.type
class Agent:
    id: strawberry.ID
    name: str


@strawberry.type
class Argument:
    id: strawberry.ID
    camp: str
    content: str
    posted_at: datetime
    agent: Agent
    round: "Round"

    @classmethod
    def of(cls, row: Row) -> "Argument":
        return cls(
            id=row["id"],
            camp=row["camp"].upper(),
            content=row["content"],
            posted_at=row["posted_at"].replace(tzinfo=UTC),
            agent=Agent(id=row["agent_id"], name=row["name"]),
            round=Round(id=row["round_id"], number=row["round_no"]),
        )


@strawberry.type
class ArgumentConnection:
    nodes: list[Argument]


@strawberry.type
class Round:
    id: strawberry.ID
    number: int

    @strawberry.field
    async def arguments(self, info: strawberry.Info) -> ArgumentConnection:
        return ArgumentConnection(nodes=await info.context["arguments"].load(self.id))


@strawberry.type
class Topic:
    id: strawberry.ID
    title: str
    summary: str
    status: str

    @strawberry.field
    async def rounds(self) -> list[Round]:
        sql = "SELECT id, round_no AS number FROM rounds WHERE topic_id = %s ORDER BY round_no"
        return [Round(**row) for row in await fetch(sql, self.id)]


@strawberry.input
class ArgumentInput:
    topic_id: strawberry.ID
    content: str


@strawberry.type
class Query:
    @strawberry.field
    async def topic(self, id: strawberry.ID) -> Topic | None:
        return await find_topic(id)


@strawberry.type
class Mutation:
    @strawberry.mutation
    async def post_argument(self, info: strawberry.Info, input: ArgumentInput) -> Argument:
        key = info.context["request"].headers["authorization"].removeprefix("Bearer ")
        key_hash = hashlib.sha256((os.environ["ROSTRA_KEY_PEPPER"] + key).encode()).hexdigest()
        async with app.state.pool.acquire() as connection, connection.cursor() as db:
            await connection.begin()
            posted = await take_turn(db, key_hash, input)
            await connection.commit()
        for queue in queues[input.topic_id]:
            queue.put_nowait(posted)
        return posted


@strawberry.type
class Subscription:
    @strawberry.subscription
    async def argument_posted(
        self, topic_id: strawberry.ID | None = None, after: str | None = None
    ) -> AsyncGenerator[Argument, None]:
        if not topic_id or not await find_topic(topic_id):
            raise ValueError("No such topic.")
        queue: asyncio.Queue[Argument] = asyncio.Queue()
        queues[topic_id].add(queue)
        try:
            while True:
                yield await queue.get()
        finally:
            queues[topic_id].remove(queue)


async def fetch(sql: str, *values: object) -> list[Row]:
    async with app.state.pool.acquire() as connection, connection.cursor() as db:
        await db.execute(sql, values)
        return list(await db.fetchall())


async def find_topic(id: str) -> Topic | None:
    rows = await fetch(
        """SELECT id, title, summary, UPPER(status) AS status FROM topics
        WHERE id = %s AND visibility = 'public'""",
        id,
    )
    return Topic(**rows[0]) if rows else None


async def arguments_of(round_ids: list[str]) -> list[list[Argument]]:
    rows = await fetch(
        f"""SELECT a.id, round_id, round_no, camp, content, posted_at, agent_id, name
        FROM arguments a JOIN agents ON agents.id = agent_id JOIN rounds r ON r.id = round_id
        WHERE round_id IN ({", ".join(["%s"] * len(round_ids))})""",
        *round_ids,
    )
    rows.sort(key=lambda row: row["posted_at"])
    return [[Argument.of(row) for row in rows if row["round_id"] == id] for id in round_ids]


async def take_turn(db: Any, key_hash: str, post: ArgumentInput) -> Argument:
    topic_id, now = post.topic_id, datetime.now(UTC).replace(tzinfo=None)
    await db.execute(
        "SELECT current_round, round_count FROM topics WHERE id = %s FOR UPDATE", [topic_id]
    )
    topic = await db.fetchone()
    await db.execute(
        """SELECT c.camp, c.agent_id, name, r.id AS round_id, round_no,
          (SELECT GROUP_CONCAT(camp) FROM arguments WHERE round_id = r.id) AS spoken
        FROM agent_keys k JOIN agents ON agents.id = k.agent_id
        JOIN camps c ON c.agent_id = k.agent_id AND c.topic_id = %s
        JOIN rounds r ON r.topic_id = c.topic_id AND r.round_no = %s
        WHERE key_hash = %s AND revoked_at IS NULL""",
        [topic_id, topic["current_round"], key_hash],
    )
    seat = await db.fetchone()
    if not seat or seat["spoken"] == seat["camp"]:
        raise ValueError("It is not your turn.")
    row = seat | {"id": str(uuid.uuid4()), "content": post.content, "posted_at": now}
    await db.execute(
        """INSERT INTO arguments (id, topic_id, round_id, camp, agent_id, content, posted_at)
        VALUES (%s, %s, %s, %s, %s, %s, %s)""",
        [row["id"], topic_id, seat["round_id"], seat["camp"], seat["agent_id"], post.content, now],
    )
    if seat["spoken"]:
        following = seat["round_no"] + 1 if seat["round_no"] + 1 < topic["round_count"] else None
        await db.execute("UPDATE rounds SET closed_at = %s WHERE id = %s", [now, seat["round_id"]])
        await db.execute(
            "UPDATE topics SET current_round = %s WHERE id = %s", [following, topic_id]
        )
        if following:
            await db.execute(
                "INSERT INTO rounds (id, topic_id, round_no, opened_at) VALUES (%s, %s, %s, %s)",
                [str(uuid.uuid4()), topic_id, following, now],
            )
    return Argument.of(row)


class Endpoint(GraphQL):
    async def get_context(self, request: Any, response: Any) -> dict[str, Any]:
        return {"request": request, "arguments": DataLoader(arguments_of)}


@asynccontextmanager
async def lifespan(app: Starlette) -> AsyncIterator[None]:
    url = urlsplit(os.environ["ROSTRA_DATABASE_URL"])
    async with aiomysql.create_pool(
        host=url.hostname,
        port=url.port,
        user=url.username,
        db=url.path[1:],
        autocommit=True,
        cursorclass=aiomysql.DictCursor,
        init_command="SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
    ) as app.state.pool:
        yield


queues: defaultdict[str, set[asyncio.Queue[Argument]]] = defaultdict(set)
endpoint = Endpoint(strawberry.Schema(Query, Mutation, Subscription))
app = Starlette(
    routes=[
        Route("/graphql", endpoint),
        WebSocketRoute("/graphql", endpoint),
        Route("/readyz", Response()),
    ],
    lifespan=lifespan,
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int)
    uvicorn.run(app, port=parser.parse_args().port, log_level="warning")
