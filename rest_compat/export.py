"""Exports, streamed."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.responses import StreamingResponse

from rostra.errors import BadInput
from rostra.resolvers.export.files import export
from rostra.resolvers.export.kinds import BOM_ADVICE, FileType, Kind
from rostra.rest_compat import filters
from rostra.rest_compat.endpoint import Ctx
from rostra.rest_compat.routes import KEY_OPTIONAL

router = APIRouter()

_MEDIA_TYPES = {FileType.CSV: "text/csv", FileType.JSONL: "application/jsonl"}


async def _refuse_unknown_filters(request: Request) -> None:
    """Were a mistyped filter ignored, the file would hold every topic and look right."""
    known = filters.NAMES.values()
    for name in request.query_params:
        if name not in known and name != "bom":
            raise BadInput(f"There is no filter {name!r}. Choose from {', '.join(known)}.")


async def _counted_as_long_request(ctx: Ctx) -> AsyncIterator[None]:
    with ctx.hold("wait"):
        async with ctx.account.exporting():
            await ctx.recheck_key()  # it may have waited long for its place
            yield


@router.get(
    "/export/{kind}.{fileType}",
    summary="Download debates, arguments, ballots, stances or transcripts",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
    dependencies=[Depends(_refuse_unknown_filters), Depends(_counted_as_long_request)],
    **KEY_OPTIONAL,
)
async def download(
    ctx: Ctx,
    kind: Kind,
    file_type: Annotated[FileType, Path(alias="fileType")],
    where: filters.Topics,
    bom: Annotated[bool, Query(description=BOM_ADVICE)] = False,
) -> StreamingResponse:
    """An error after the first bytes cuts the connection, so part of a file never looks whole."""
    pieces = export(ctx, where, kind, file_type, bom=bom)
    first = await anext(pieces)  # until this is sent, an error can still set the status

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
