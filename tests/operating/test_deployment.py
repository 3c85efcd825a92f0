"""The files in docker/, and the deploying page, as far as they run without a container engine."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import pytest
import typer

from rostra.cli import cli
from rostra.settings import PREFIX, Settings
from tests.network.nginx import Nginx
from tests.support import (
    PEPPER,
    ROOT,
    Process,
    Refused,
    free_port,
    need_program,
    prose,
    refused,
    until,
)
from tests.support.gateways import Served, environment
from tests.support.streams import POSTS, TRANSPORTS, Interrupted, listed, subscribe

DOCKER = ROOT / "docker"
WITH_THEIR_OWN_PAGES = ("export", "replay", "agent", "debate", "tournament")
SECRETS = {"MYSQL_PASSWORD": "0123abcd", "ROSTRA_KEY_PEPPER": "4567ef" * 8}


def page():
    return (ROOT / "docs/deploying.md").read_text()


def compose(**variables):
    command = [need_program("docker-compose"), "--file", DOCKER / "compose.yaml"]
    command += ["--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_secret(missing):
    done = compose(**SECRETS | {missing: ""})
    assert done.returncode != 0
    assert missing in done.stderr


def test_compose_gives_both_gateways_settings_that_they_accept(monkeypatch):
    done = compose(**SECRETS)
    assert done.returncode == 0, done.stderr
    services = json.loads(done.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    upstreams = re.findall(r"server (\S+):8000", (DOCKER / "nginx.conf").read_text())
    one, two = (services[name]["environment"] for name in upstreams)
    assert one == two

    names = {PREFIX + name.upper() for name in Settings.model_fields}
    assert one.keys() == names - {"ROSTRA_DATA_DIR", "ROSTRA_ASSETS_DIR"}  # which the image sets
    for name, value in one.items():
        monkeypatch.setenv(name, value or "")
    settings = Settings.from_environment()
    assert settings.database_url == f"mysql://rostra:{SECRETS['MYSQL_PASSWORD']}@mysql:3306/rostra"


def test_the_images_build_context_holds_the_whole_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    admitted = re.findall(r"^!(.+)", (DOCKER / "Dockerfile.dockerignore").read_text(), re.MULTILINE)
    assert set(folders) <= set(admitted)
    assert [name for name in admitted if not (ROOT / name).exists()] == []


async def test_the_images_command_serves_and_its_health_check_tells(tmp_path):
    port = free_port()
    dockerfile = (DOCKER / "Dockerfile").read_text().replace("8000", str(port))
    dockerfile = dockerfile.replace("0.0.0.0", "127.0.0.1")
    check, entry, command = map(json.loads, re.findall(r"(?:CMD|ENTRYPOINT) (\[.*\])", dockerfile))
    path = {"PATH": str(Path(sys.executable).parent)}

    def is_healthy():
        proxy = dict.fromkeys(["HTTP_PROXY", "http_proxy"], f"http://127.0.0.1:{free_port()}")
        return subprocess.run(check, env=path | proxy, capture_output=True).returncode == 0

    env = environment({"data_dir": tmp_path / "data"}) | path
    async with Process(entry + command, port=port, log=tmp_path / "log", env=env):
        await until(is_healthy)
    assert not is_healthy()


@pytest.fixture
async def proxied(mysql, redis_server, launch, stack, tmp_path):
    """Two gateways behind docker/nginx.conf, with only its addresses and paths changed."""
    settings = {"redis_url": redis_server.url, "trusted_proxies": ["127.0.0.1/32"]}
    gateways = [await launch(mysql, **settings) for _ in range(2)]
    proxy = Served(free_port(), mysql)
    proxy.admin = proxy.client(mysql.admin_key)
    stack.push_async_callback(proxy.http.aclose)
    await stack.enter_async_context(Nginx(tmp_path, proxy.port, [each.port for each in gateways]))
    return proxy, gateways


async def test_the_proxy_passes_every_transport_and_outlasts_a_gateway(proxied, stack):
    proxy, gateways = proxied
    pro, con, judge = await proxy.agents(3)
    topic = await proxy.formal_topic(pro, con, judge, visibility="PRIVATE")

    async def follow(after):
        return [
            await stack.enter_async_context(subscribe(judge, POSTS, transport, after=after))
            for transport in TRANSPORTS
        ]

    streams = await follow(await judge.cursor())
    opening = await pro.argue(topic, (prose("票价") * 700)[:100_000])
    heard = [await stream.next() for stream in streams]
    assert {post["id"] for post in heard} == {opening}

    await gateways[0].stop()
    answer = await con.argue(topic, prose())
    for stream in await follow(heard[0]["cursor"]):
        assert await stream.ids(1) == [answer]
    with refused("TOO_LARGE"):
        await con.post(f"/topics/{topic}/arguments", body="x" * 3_000_000)

    await gateways[1].stop()
    for stream in streams:
        with pytest.raises(Interrupted):
            await stream.take(2)
    with refused("UNAVAILABLE"):
        await con.post(f"/topics/{topic}/arguments", body=prose())
    event_source = await proxy.http.get("/graphql", headers={"Accept": "text/event-stream"})
    assert (event_source.status_code, event_source.text) == (200, "retry: 1000\n\n")
    assert event_source.headers["content-type"] == "text/event-stream"


async def run_from_the_page(title, folder, **variables):
    """Run the shell block that starts with this comment."""
    (script,) = re.findall(rf"```sh\n# {title}\n(.*?)```", page(), re.DOTALL)
    done = await asyncio.to_thread(
        subprocess.run,
        ["sh", "-euc", script],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


async def assert_restores(gateway, back_up, restore):
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    await pro.argue(topic, prose("票价 🚌"))
    kept = await listed(judge, "id cursor content postedAt")
    await back_up()
    await con.argue(topic, prose())

    await gateway.stop()
    await restore()
    await gateway.start()
    assert await listed(judge, "id cursor content postedAt") == kept
    async with subscribe(judge, POSTS, after=kept[0]["cursor"]) as stream:
        answer = await con.argue(topic, prose())
        assert await stream.ids(1) == [answer]


async def test_the_documented_backup_of_sqlite_restores(launch, tmp_path):
    need_program("sqlite3")
    gateway = await launch({"data_dir": tmp_path / "rostra-data", "rate_limits": False})

    async def restore():
        await run_from_the_page("Restore SQLite", tmp_path)
        shutil.rmtree(tmp_path / "rostra-data.old")

    await assert_restores(gateway, lambda: run_from_the_page("Back up SQLite", tmp_path), restore)


async def test_the_documented_backup_of_mysql_restores(mysql, database_server, launch, tmp_path):
    need_program("mysqldump")
    server = f"--no-defaults --host=127.0.0.1 --port={database_server.port} --user=root"
    where = {"SERVER": server, "DATABASE": mysql["database_url"].rpartition("/")[2]}
    await assert_restores(
        await launch(mysql),
        lambda: run_from_the_page("Back up MySQL", tmp_path, **where),
        lambda: run_from_the_page("Restore MySQL", tmp_path, **where),
    )


def test_the_page_has_every_setting_command_and_option():
    def mentions(command, path):
        if hasattr(command, "commands"):
            for name, inner in command.commands.items():
                yield from mentions(inner, f"{path} {name}")
        else:
            yield path
            if path.split()[1] not in WITH_THEIR_OWN_PAGES:
                yield from (o for p in command.params for o in p.opts if o.startswith("--"))

    settings = [f"`{PREFIX}{name.upper()}`" for name in Settings.model_fields]
    wanted = [*settings, *mentions(typer.main.get_command(cli), "rostra")]
    assert [mention for mention in wanted if mention not in page()] == []


async def test_a_database_user_with_a_password_and_one_databases_rights_is_enough(
    database_server, launch, tmp_path
):
    name, password = database_server.create_database(), "p@ss/w%rd: #1"
    database_server.sql(
        f"CREATE USER {name}@localhost IDENTIFIED BY '{password}'",
        f"GRANT ALL ON {name}.* TO {name}@localhost",
    )
    url = database_server.url(name).replace("root", f"{name}:{quote(password, safe='')}")
    gateway = await launch({"database_url": url, "key_pepper": PEPPER, "data_dir": tmp_path})

    # MySQL forgets its cached logins, as it does on a restart, and asks for the full exchange.
    sessions = f"SELECT id FROM information_schema.processlist WHERE user = '{name}'"
    database_server.sql(
        "FLUSH PRIVILEGES", *(f"KILL {i}" for (i,) in database_server.sql(sessions))
    )

    async def has_recovered():
        with suppress(Refused):
            return await gateway.open_topic()

    await until(has_recovered)
