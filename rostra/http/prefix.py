"""Serving under the path of the public URL, whether or not the proxy removes it."""

import re
from urllib.parse import unquote

from starlette.types import Scope

_OUR_PATH = re.compile(
    r"/(|agents|api|assets|docs|graphql|healthz|leaderboard|mcp|metrics|moderate|openapi\.json"
    r"|organize|owner|readyz|schema\.graphql|skill\.md|static(-\w+)?|topics)(/|$)"
)


def remove_prefix(scope: Scope, prefix: str) -> None:
    """Afterwards the request looks as it would with no prefix, so no route knows of one."""
    prefix, path = scope.get("root_path") or unquote(prefix), scope["path"]
    if not f"{path}/".startswith(f"{prefix}/"):
        return
    rest = path.removeprefix(prefix) or "/"
    # Under the prefix /api, the path /api/v1/topics has lost its prefix already.
    if _OUR_PATH.match(path) and not _OUR_PATH.match(rest):
        return
    segments = scope["raw_path"].split(b"/")[prefix.count("/") + 1 :]
    scope.update(path=rest, raw_path=b"/" + b"/".join(segments), root_path="")
