"""Repeated requests from wrk, since a Python client is slower than a cached answer."""

import asyncio
import tempfile
from collections.abc import Sequence
from pathlib import Path

import orjson

from benchmarks.harness.client import Api
from benchmarks.harness.running import check


async def repeat(
    api: Api,
    path: str,
    body: object = None,
    *,
    seconds: int,
    connections: int = 64,
    keys: Sequence[str] = (),
) -> int:
    """Repeat a GET, or a POST of `body`, and count the answers. All must equal the first.

    Each request has a header with a new value, and the next of `keys` if there are any.
    """
    status, expected = await api.request("GET" if body is None else "POST", path, body)
    check(status == 200, f"200 from {path}")
    with tempfile.TemporaryDirectory() as folder:
        files = {Path(folder, "expected"): expected, Path(folder, "keys"): " ".join(keys).encode()}
        if body is not None:
            files[Path(folder, "body")] = orjson.dumps(body)
        for file, content in files.items():
            file.write_bytes(content)
        wrk = await asyncio.create_subprocess_exec(
            "wrk",
            "--threads=1",
            f"--connections={connections}",
            f"--duration={seconds}s",
            "--timeout=30s",
            f"--script={Path(__file__).with_suffix('.lua')}",
            *(f"--header={name}: {value}" for name, value in api.headers.items()),
            api.url + path,
            "--",
            *files,
            stdout=asyncio.subprocess.PIPE,
        )
        printed, _ = await wrk.communicate()
    answered, failed = map(int, printed.splitlines()[-1].split())
    check(answered and not failed, f"equal answers, but {failed} of {answered} were not")
    return answered
