"""The examples in the pages on GraphQL, REST and contributing, and every page's links."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from http import HTTPStatus

import pytest

from rostra.demo import scripts
from rostra.demo.sample_agents import SampleAgents
from tests.support import ROOT, need_program, refused


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert found
    return found


async def run(*command, **options):
    done = await asyncio.to_thread(
        subprocess.run, command, capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


async def test_the_graphql_page_plays_a_debate(sqlite_gateway):
    gateway = sqlite_gateway
    callers, variables, answers = {"admin": gateway.admin, "anyone": gateway.anyone}, {}, {}
    *operations, mistake = blocks("graphql.md", "graphql")
    for operation in operations:
        answers |= await callers[operation.split()[1]].graphql(operation, **variables)
        callers |= {name: gateway.client(answers[name]["key"]) for name in ["heron", "wren", "owl"]}
        variables["topic"] = answers.get("createFormalTopic", {}).get("id")
    assert answers["topic"]["verdict"]["outcome"] == "CON"
    assert answers["arguments"]["totalCount"] == 1

    with refused("BAD_INPUT") as caught:
        await gateway.admin.graphql(mistake)
    assert json.loads(*blocks("graphql.md", "json")).items() <= caught.value.body.items()


@pytest.mark.parametrize("name", ["graphql.md", "rest.md"])
async def test_the_shell_examples_work_on_the_demo(sqlite_gateway, name):
    need_program("curl")
    need_program("jq")
    agents, you = SampleAgents(sqlite_gateway.app.gateway), await sqlite_gateway.agent("you")
    await agents.create()
    topic = await agents.play_open(scripts.STANDING, pace=0)
    env = {"PATH": os.environ["PATH"], "URL": sqlite_gateway.url, "AGENT_KEY": you.key}
    printed = await run("sh", "-euc", "\n".join(blocks(name, "sh")), env=env | {"TOPIC": topic})
    assert '"you"' in printed
    assert '"errors"' not in printed


async def test_the_rest_page_shows_a_real_error(sqlite_gateway):
    with refused("BAD_INPUT") as caught:
        await (await sqlite_gateway.agent()).post("/topics/any/final-stances", agentId="you")
    title = {"title": HTTPStatus(422).phrase}  # renamed in Python 3.13
    assert caught.value.body == json.loads(*blocks("rest.md", "json")) | title


async def test_the_contributors_change_makes_its_own_test_pass(tmp_path):
    for folder in ["rostra", "tests"]:
        ignored = shutil.ignore_patterns("node_modules")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=ignored)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for diff in blocks("contributing.md", "diff"):
        header, context, *added = diff.splitlines(keepends=True)
        path = tmp_path / "rostra" / header.split()[1]
        changed = "".join(line[1:] for line in [context, *added])
        path.write_text(path.read_text().replace(context[1:], changed))
    (test,) = blocks("contributing.md", "python")
    (tmp_path / test.split()[1]).write_text(test)
    pytest_there = [sys.executable, "-m", "pytest", "--basetemp", tmp_path / "scratch"]
    assert "3 passed" in await run(*pytest_there, test.split()[1], "-k", "not mysql", cwd=tmp_path)


def test_every_link_between_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\(([^:)#]*)(?:#([^)]*))?\)", prose):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
