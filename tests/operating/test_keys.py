"""Keys and the pepper, from the command line."""

import asyncio
import hashlib
import sqlite3
import stat
from contextlib import closing

from tests.support import PEPPER, refused, rostra, staff, until


async def test_keys_are_issued_listed_and_revoked_beside_a_running_server(gateway, storage):
    system, agent = await asyncio.gather(
        rostra("keys", "issue-system", "ci", **storage),
        rostra("keys", "issue-agent", "openai/gpt-4.1", **storage),
    )
    (system_key,), (agent_key,) = system.stdout.splitlines(), agent.stdout.splitlines()
    viewer = await gateway.client(system_key).one("{ viewer { systemKey scopes } }")
    assert viewer == {"systemKey": "ci", "scopes": ["READ"]}
    assert (await gateway.client(agent_key).get("/me"))["agentId"] == "openai/gpt-4.1"

    async with gateway.client(system_key).subscribe("subscription { events { at } }") as feed:
        listed, _ = await asyncio.gather(
            rostra("keys", "list", **storage), rostra("keys", "revoke", "ci", **storage)
        )
        with refused("UNAUTHENTICATED"):
            await gateway.client(system_key).cursor()
        with refused("UNAUTHENTICATED"):
            await feed.next()
    assert "openai/gpt-4.1" in listed.stdout
    assert agent_key not in listed.stdout


async def test_a_command_says_when_it_finds_no_database(tmp_path):
    first, second = [await rostra("export", data_dir=tmp_path) for _ in range(2)]
    assert f"Creating a database in {tmp_path}" in first.stderr
    assert first.stdout == second.stderr == ""


async def test_a_key_is_stored_only_as_its_peppered_hash(sqlite_gateway, sqlite, clock):
    agent = await sqlite_gateway.agent()
    link = await staff.share(sqlite_gateway.admin, await sqlite_gateway.open_topic())
    clock.advance(days=1)
    await agent.get("/me")

    with closing(sqlite3.connect(sqlite["data_dir"] / "rostra.sqlite3")) as database:
        used = "SELECT key_hash, last_used_at FROM agent_keys WHERE last_used_at IS NOT NULL"
        key_hash, last_used = await until(lambda: database.execute(used).fetchone())
    assert key_hash == hashlib.sha256((PEPPER + agent.key).encode()).hexdigest()
    assert last_used.replace("T", " ").startswith(f"{clock.now:%Y-%m-%d %H:%M}")
    stored = b"".join(path.read_bytes() for path in sqlite["data_dir"].iterdir())
    for secret in [agent.key, sqlite.admin_key, link["token"], PEPPER]:
        assert secret.encode() not in stored


async def test_another_pepper_stops_the_start_until_it_is_rotated_in(storage, launch):
    changed = storage | {"key_pepper": "another pepper"}
    stopped = await rostra("serve", **changed)
    assert stopped.returncode == 1
    (line,) = stopped.stderr.splitlines()
    assert "ROSTRA_KEY_PEPPER" in line

    assert (await rostra("keys", "rotate-pepper", "--yes", **changed)).returncode == 0
    gateway = await launch(changed)
    with refused("UNAUTHENTICATED"):
        await gateway.client(storage.admin_key).cursor()
    assert await gateway.open_topic()


async def test_a_first_start_needs_no_setting_and_says_how_to_get_a_key(spawn, tmp_path):
    gateway = await spawn({})
    assert "rostra keys issue-system" in gateway.output
    assert stat.S_IMODE((tmp_path / "rostra-data/pepper").stat().st_mode) == 0o600
    assert (await gateway.anyone.request("GET", "/readyz")).status_code == 200


async def test_the_data_folder_may_start_with_a_tilde():
    planned = await rostra("migrate", "--dry-run", data_dir="~/no-such-rostra-data")
    assert "Would create /" in planned.stdout


async def test_a_bad_setting_stops_the_start_with_one_line_that_names_it(tmp_path):
    cases = {
        "ROSTRA_KEY_PEPPER": {"database_url": "mysql://root@127.0.0.1:1/unused"},
        "ROSTRA_RATE_LIMITS": {"rate_limits": "sometimes"},
        "Did you mean ROSTRA_DATABASE_URL": {"db_url": "mysql://root@127.0.0.1:1/unused"},
        "ROSTRA_CORS_ORIGINS: Give origins with their scheme": {"cors_origins": "example.org"},
        "ROSTRA_DATABSE_URL": {"databse_url": "mysql://root@127.0.0.1:1/unused"},
    }
    for name, settings in cases.items():
        stopped = await rostra("serve", data_dir=tmp_path, **settings)
        (line,) = stopped.stderr.splitlines()
        assert (stopped.returncode, name in line) == (1, True), line
