import asyncio
import json
import re
import shutil
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.support import ROOT, need, need_program

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def recipes(tmp_path_factory):
    """A folder with each code block of the docs that starts by naming its file."""
    folder = tmp_path_factory.mktemp("recipes")
    pages = "".join(
        (ROOT / "docs" / name).read_text() for name in ("subscriptions.md", "clients.md")
    )
    for name, code in re.findall(r"```\w+\n(?://|#) (\S+\.(?:js|py))\n(.*?)```", pages, re.DOTALL):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(code)
    return folder


@pytest.fixture(scope="session")
def npm_project(recipes):
    wanted = json.loads((HERE / "package.json").read_text())["dependencies"]
    installed = all((HERE / "node_modules" / name).exists() for name in wanted)
    need(installed, "`npm install` in tests/clients")
    (recipes / "node_modules").symlink_to(HERE / "node_modules")
    for file in (HERE / "package.json", *HERE.glob("*.js")):
        shutil.copy(file, recipes)
    return recipes


@pytest.fixture
def node(npm_project, stack):
    """Start a script of the npm project, with its input and output piped."""
    program = need_program("node")

    async def end(child):
        if child.returncode is None:
            child.kill()
        await child.communicate()

    async def node(*arguments):
        child = await asyncio.create_subprocess_exec(
            program, *arguments, cwd=npm_project, stdin=PIPE, stdout=PIPE, stderr=PIPE
        )
        stack.push_async_callback(end, child)
        return child

    return node
