"""Installed outside the checkout, Rostra runs."""

import asyncio
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement

from tests.support import ROOT, Process, free_port, need, need_program, until
from tests.support.gateways import environment

OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]


async def pip(*arguments):
    command = [sys.executable, "-m", "pip", "--disable-pip-version-check", *map(str, arguments)]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def environment_of_pins(folder):
    """A virtual environment holding links to what requirements.txt names, and nothing else."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    installed = [metadata.distribution(p.name) for p in pins if not p.marker or p.marker.evaluate()]
    tops = {path.parts[0]: each for each in installed for path in each.files}
    for name in tops.keys() - {"..", "__pycache__"}:
        (packages / name).symlink_to(tops[name].locate_file(name))
    return folder / "bin"


@pytest.mark.parametrize("source", ["checkout", "git"])
async def test_the_demo_runs_from_an_installed_wheel(source, tmp_path):
    if source == "git":
        need_program("git")
        need((ROOT / ".git").exists(), "a git clone")
    await pip(
        "wheel", *OFFLINE, "-w", tmp_path, f"git+{ROOT.as_uri()}" if source == "git" else ROOT
    )
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name.split("/")[0].split("-")[0] for name in archive.namelist()} == {"rostra"}

    programs = environment_of_pins(tmp_path / "venv")
    await pip("--python", programs / "python", "install", "--no-index", "--no-compile", wheel)

    port = free_port()
    command = [programs / "rostra", "demo", "--port", port]
    demo = Process(command, port=port, log=tmp_path / "log", env=environment({}), cwd=tmp_path)
    async with (
        demo,
        httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30) as http,
    ):
        await until(lambda: "ada_" in demo.output, seconds=60)
        assert (await http.get("/api/v1/topics")).json()["topics"]
        for path in ["/", "/owner", "/skill.md", "/openapi.json", "/static/main.js"]:
            assert (await http.get(path)).status_code == 200, path
        await demo.stop()
