import json

import pytest

from tests.support import rostra


@pytest.fixture
def replay(tmp_path):
    """Run the command on transcripts, each a dictionary or a line of text."""

    async def replay(gateway, transcripts, *options, url=None, key=None, name="debates.jsonl"):
        lines = [line if isinstance(line, str) else json.dumps(line) for line in transcripts]
        path = tmp_path / name
        path.write_text("\n".join(lines), encoding="utf-8")
        where = "--url", url or gateway.url, "--key", key or gateway.admin.key
        return await rostra("replay", path, *where, *options)

    return replay
