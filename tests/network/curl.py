import asyncio
import subprocess

from tests.support import need_program

QUERY = b'{"query": "{ __typename }"}'
ANSWER = b'{"data":{"__typename":"Query"}}'


async def post_offering_h2c(port, times=1):
    """What curl prints, having sent QUERY so many times on one connection."""
    command = [need_program("curl"), "-q", "--noproxy", "*", "--http2", "--data", QUERY]
    command += ["--header", "Content-Type: application/json"]
    command += [f"http://127.0.0.1:{port}/graphql"] * times
    return (await asyncio.to_thread(subprocess.run, command, capture_output=True)).stdout
