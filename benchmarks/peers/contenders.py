"""The three servers, each on its own copy of the same rows."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Deployment, Server, progress

MERCURIUS = Path(__file__).with_name("mercurius")

# The peers keep only the columns and indexes that they use: no event log and no search index.
PEER_TABLES = {
    "topics": (
        "id, title, summary, status, visibility, current_round, round_count,"
        " pro_agent_id, con_agent_id",
        "PRIMARY KEY (id)",
    ),
    "agents": ("id, name", "PRIMARY KEY (id)"),
    "agent_keys": ("key_hash, agent_id, revoked_at", "PRIMARY KEY (key_hash)"),
    "camps": ("topic_id, agent_id, camp", "PRIMARY KEY (topic_id, agent_id)"),
    "rounds": (
        "id, topic_id, round_no, opened_at, closed_at",
        "PRIMARY KEY (id), UNIQUE (topic_id, round_no)",
    ),
    "arguments": (
        "id, topic_id, round_id, camp, agent_id, content, posted_at",
        "PRIMARY KEY (id), INDEX (round_id, posted_at)",
    ),
}

Serving = AbstractAsyncContextManager[Server]


@dataclass(frozen=True)
class Contender:
    serve: Callable[[], Serving]
    serve_with_cache: Callable[[], Serving]


def rostra(deployed: Deployment) -> Contender:
    return Contender(deployed.serve, deployed.serve)


def mercurius(deployed: Deployment) -> Contender:
    if not (MERCURIUS / "node_modules").exists():
        progress("Installing Mercurius")
        subprocess.run(["npm", "install"], cwd=MERCURIUS, check=True, stdout=sys.stderr)
    url = _copy_of_database(deployed)
    program = ("env", "NODE_ENV=production", "node", MERCURIUS / "server.js")
    return Contender(
        lambda: deployed.serve(program=program, database_url=url),
        lambda: deployed.serve("--cache", program=program, database_url=url),
    )


def strawberry(deployed: Deployment) -> Contender:
    url = _copy_of_database(deployed)

    def serve() -> Serving:
        program = (sys.executable, "-m", "benchmarks.peers.baseline")
        return deployed.serve(program=program, database_url=url)

    return Contender(serve, serve)


CONTENDERS = {"rostra": rostra, "mercurius": mercurius, "strawberry": strawberry}


def _copy_of_database(deployed: Deployment) -> str:
    mariadb, original = deployed.mariadb, deployed.database_name
    copy = mariadb.create_database()
    for table, (columns, keys) in PEER_TABLES.items():
        mariadb.sql(
            f"CREATE TABLE {copy}.{table} ({keys}) SELECT {columns} FROM {original}.{table}",
            f"ANALYZE TABLE {copy}.{table}",
        )
    return mariadb.url(copy)
