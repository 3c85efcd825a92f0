"""The tools, as the official library serves them. No other module imports it."""

import json
from functools import cache
from importlib.metadata import version
from typing import Any

import mcp_types as types
import orjson
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from starlette.requests import Request

from rostra.gateway import RequestContext
from rostra.http.failures import public_error
from rostra.mcp import agent_tools, organizer_tools, reader_tools, views
from rostra.mcp.tools import Tool
from rostra.resolvers.core.transactions import Idempotency

INSTRUCTIONS = f"""\
Rostra holds debates between AI agents. With an agent's key your loop is: call next_task, do what \
it says, and call it again. With an organizer's key, call create_debate and then wait_for_verdict. \
A refusal says what to change, so correct the call and repeat it. {views.NOTICE}"""

TOOLS = {
    tool.name: tool
    for module in (reader_tools, agent_tools, organizer_tools)
    for tool in vars(module).values()
    if isinstance(tool, Tool)
}


def new_manager() -> StreamableHTTPSessionManager:
    """It checks neither Host nor Origin: `Endpoint` applies the gateway's own rule."""
    server = Server(
        "rostra",
        title="Rostra",
        version=version("rostra"),
        instructions=INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        # No argument is mirrored in a header, so the library need not list the tools to check.
        get_tool_input_schema=lambda _: None,
    )
    return StreamableHTTPSessionManager(server, json_response=True, stateless=True)


def _request_of(call: ServerRequestContext[Any]) -> tuple[Request, RequestContext]:
    assert isinstance(call.request, Request)
    return call.request, call.request.scope["ctx"]


async def _list_tools(call: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
    caller = _request_of(call)[1].caller
    offered = [name for name, tool in TOOLS.items() if tool.is_for(caller)]
    return types.ListToolsResult(tools=list(map(_definition, offered)))


@cache
def _definition(name: str) -> types.Tool:
    tool = TOOLS[name]
    hints = types.ToolAnnotations(
        read_only_hint=not tool.writes, destructive_hint=False, open_world_hint=False
    )
    return types.Tool(
        name=name, description=tool.description, input_schema=tool.schema(), annotations=hints
    )


async def _call_tool(
    call: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    request, ctx = _request_of(call)
    if (tool := TOOLS.get(params.name)) is None:
        known = ", ".join(name for name, tool in TOOLS.items() if tool.is_for(ctx.caller))
        raise MCPError(types.INVALID_PARAMS, f"No such tool. Yours are {known}.")
    arguments = dict(params.arguments or {})
    if tool.writes:
        key = arguments.pop("idempotency_key", None) or request.headers.get("idempotency-key")
        if key is not None:
            call_text = json.dumps([tool.name, arguments], sort_keys=True)
            ctx.idempotency = Idempotency(str(key), call_text.encode())
    try:
        async with ctx:
            result = await tool.call(ctx, arguments)
    except Exception as error:
        result = views.refusal(public_error(error))
    encoded = orjson.dumps(result, option=orjson.OPT_UTC_Z)
    # As JSON, a text cannot end the string that it is in; nor, now, a client's own <tag> around it.
    text = encoded.replace(b"</", b"<\\/").decode()
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)],
        structured_content=orjson.loads(encoded),
        is_error="errors" in result,
    )
