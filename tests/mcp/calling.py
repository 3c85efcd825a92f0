"""Calling tools with plain HTTP, which costs far less than a client library's session."""

import json

from tests.support import Refused

REVISION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
}


def message(method, *, handshake=False, **params):
    """The headers and body of one request of the stateless revision, or of the handshake one."""
    headers = {"Accept": "application/json, text/event-stream"}
    if not handshake:
        headers |= {"MCP-Protocol-Version": REVISION, "Mcp-Method": method}
        headers |= {"Mcp-Name": params["name"]} if "name" in params else {}
        params["_meta"] = META
    return headers, {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


async def send(caller, method, **params):
    headers, body = message(method, **params)
    return await caller.request("POST", "/mcp", headers=headers, json=body)


async def call(caller, name, /, **arguments):
    """A tool's result. A refusal raises Refused."""
    answer = (await send(caller, "tools/call", name=name, arguments=arguments)).json()
    if error := answer.get("error"):
        raise Refused(error.get("data", {}).get("code", error["code"]), error["message"], error)
    result = json.loads(answer["result"]["content"][0]["text"])
    assert result == answer["result"]["structuredContent"]
    assert answer["result"]["isError"] == ("errors" in result)
    for error in result.get("errors", ()):
        raise Refused(error.get("extensions", error)["code"], error["message"], error)
    return result
