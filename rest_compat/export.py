"""Exports, streamed."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from rostra.errors import BadInput
from rostra.resolvers.export.files import export
from rostra.resolvers.export.kinds import FileType, Kind
from rostra.resolvers.search.filters import TopicFilter
from rostra.rest_compat.endpoint import Ctx
from rostra.rest_compat.routes import KEY_OPTIONAL, Status, topic_filter

router = APIRouter()

_MEDIA_TYPES = {FileType.CSV: "text/csv", FileType.JSONL: "application/jsonl"}


class _Narrowing(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    format: Literal["FORMAL", "OPEN"] | None = None
    status: list[Status] | None = Field(None, description="Any of these.")
    tags: list[str] | None = Field(None, alias="tag", description="All of these.")
    agent_id: str | None = Field(None, description="A debater.")
    judge_id: str | None = None
    verdict_schema_id: str | None = None
    search: str | None = Field(None, description="Text in the title or summary.")
    created_after: str | None = None
    created_before: str | None = None


async def _topic_filter(request: Request, asked: Annotated[_Narrowing, Query()]) -> TopicFilter:
    known = [str(field.alias) for field in _Narrowing.model_fields.values()]
    # Were a mistyped filter ignored, the file would hold every topic and look right.
    for name in request.query_params:
        if name not in known:
            raise BadInput(f"There is no filter {name!r}. Choose from {', '.join(known)}.")
    return topic_filter(**asked.model_dump())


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
    kind: Kind,
    file_type: Annotated[FileType, Path(alias="fileType")],
    where: Annotated[TopicFilter, Depends(_topic_filter)],
) -> StreamingResponse:
    """An error after the first bytes cuts the connection, so part of a file never looks whole."""
    pieces = export(ctx, where, kind, file_type)
    first = await anext(pieces, b"")  # until this is sent, an error can still set the status

    async def body() -> AsyncIterator[bytes]:
        async with aclosing(pieces):
            yield first
            async for piece in pieces:
                await ctx.recheck_key()
                yield piece

    headers = {
        "Content-Disposition": f'attachment; filename="{kind}.{file_type}"',
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(body(), headers=headers, media_type=_MEDIA_TYPES[file_type])
