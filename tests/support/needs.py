"""Things that not every machine has. Their absence skips a test, except in CI, where it fails."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def need(thing, reason):
    """Return `thing` if it is there."""
    if thing:
        return thing
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI may not skip this test, which needs {reason}", pytrace=False)
    pytest.skip(f"needs {reason}")


def need_program(name):
    """The full path of a program. Debian keeps its servers off an ordinary user's PATH."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    return need(shutil.which(name, path=path), f"{name} on PATH")


def shared(name):
    """A reference file: a published document, or real debates that we may not redistribute."""
    path = Path(os.environ.get("ROSTRA_TEST_SHARED", ROOT.parent / "shared")) / name
    need(path.exists(), f"the reference file {name} (set ROSTRA_TEST_SHARED)")
    return path
