"""Calling MCP tools with plain HTTP."""

from typing import Any

import orjson

from benchmarks.harness.client import Api
from benchmarks.harness.running import check
from tests.mcp.calling import message


async def call_tool(api: Api, name: str, *, handshake: bool = False, **arguments: Any) -> Any:
    result = await _send(api, "tools/call", handshake=handshake, name=name, arguments=arguments)
    check(not result["isError"], f"{name} to succeed, not {result}")
    return result["structuredContent"]


async def tool_names(api: Api) -> list[str]:
    return [tool["name"] for tool in (await _send(api, "tools/list"))["tools"]]


async def _send(api: Api, method: str, **params: Any) -> Any:
    headers, body = message(method, **params)
    status, answer = await api.request("POST", "/mcp", body, headers)
    check(status == 200, f"200 from /mcp, not {status} {answer[:300]!r}")
    return orjson.loads(answer)["result"]
