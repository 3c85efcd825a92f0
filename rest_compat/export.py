"""Exports, streamed."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.responses import StreamingResponse
from pydantic.alias_generators import to_camel

from rostra.errors import BadInput
from rostra.http.messages import bearer
from rostra.resolvers.export.files import export
from rostra.resolvers.export.kinds import FileType, Kind
from rostra.resolvers.filters import TopicFilter
from rostra.rest_compat import problems
from rostra.rest_compat.door import Ctx
from rostra.rest_compat.routes import KEY_OPTIONAL, Status

router = APIRouter()

_MEDIA_TYPES = {FileType.CSV: "text/csv", FileType.JSONL: "application/jsonl"}


async def _topic_filter(
    format: Literal["FORMAL", "OPEN"] | None = None,
    status: Annotated[list[Status] | None, Query(description="Any of these.")] = None,
    tag: Annotated[list[str] | None, Query(description="All of these.")] = None,
    agent_id: Annotated[str | None, Query(alias="agentId", description="A debater.")] = None,
    judge_id: Annotated[str | None, Query(alias="judgeId")] = None,
    verdict_schema_id: Annotated[str | None, Query(alias="verdictSchemaId")] = None,
    search: Annotated[str | None, Query(description="Text in the title or summary.")] = None,
    created_after: Annotated[str | None, Query(alias="createdAfter")] = None,
    created_before: Annotated[str | None, Query(alias="createdBefore")] = None,
) -> TopicFilter:
    try:
        return TopicFilter.parse(
            {
                "format": format and format.lower(),
                "status": [each.lower() for each in status or ()],
                "tags": tag,
                "agent_id": agent_id,
                "judge_id": judge_id,
                "verdict_schema_id": verdict_schema_id,
                "search": search,
                "created_after": created_after,
                "created_before": created_before,
            }
        )
    except BadInput as error:
        problems.respell(error, lambda field: "tag" if "tags" in field else to_camel(field))
        raise


async def _counted_as_long_request(ctx: Ctx) -> AsyncIterator[None]:
    with ctx.hold("wait"):
        yield


@router.get(
    "/export/{kind}.{fileType}",
    summary="Download debates, arguments, stances or transcripts",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
    dependencies=[Depends(_counted_as_long_request)],
    **KEY_OPTIONAL,
)
async def download(
    ctx: Ctx,
    request: Request,
    kind: Kind,
    file_type: Annotated[FileType, Path(alias="fileType")],
    where: Annotated[TopicFilter, Depends(_topic_filter)],
) -> StreamingResponse:
    """An error after the first bytes cuts the connection, so part of a file never looks whole."""
    key = bearer(request.headers.get("authorization"))
    pieces = export(ctx, where, kind, file_type)
    first = await anext(pieces, b"")  # until this is sent, an error can still set the status

    async def body() -> AsyncIterator[bytes]:
        async with aclosing(pieces):
            yield first
            async for piece in pieces:
                await ctx.gateway.tail.catch_up()
                await ctx.gateway.keyring.identify(key)  # refuses a key revoked meanwhile
                yield piece

    headers = {
        "Content-Disposition": f'attachment; filename="{kind}.{file_type}"',
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(body(), headers=headers, media_type=_MEDIA_TYPES[file_type])
