"""An export as CSV or JSON Lines."""

from codecs import BOM_UTF8
from collections.abc import AsyncGenerator
from contextlib import aclosing

from rostra.errors import BadInput
from rostra.resolvers.core.context import Context
from rostra.resolvers.export import formats, parts, rows, transcripts
from rostra.resolvers.export.kinds import FileType, Kind
from rostra.resolvers.search.filters import TopicFilter

_TABLES = {
    Kind.DEBATES: (rows.DebateRow._fields, rows.of_debates),
    Kind.ARGUMENTS: (parts.ArgumentRow._fields, rows.of_arguments),
    Kind.BALLOTS: (rows.BallotRow._fields, rows.of_ballots),
    Kind.STANCES: (rows.StanceRow._fields, rows.of_stances),
}


async def export(
    ctx: Context, where: TopicFilter, kind: Kind, file_type: FileType, *, bom: bool = False
) -> AsyncGenerator[bytes]:
    """The file, in pieces. With `bom`, a CSV starts with the mark that tells Excel it is UTF-8."""
    heading = b""
    if file_type is FileType.CSV:
        if kind is Kind.TRANSCRIPTS:
            raise BadInput("Transcripts do not fit a table. Ask for jsonl, or for arguments.")
        columns, read = _TABLES[kind]
        heading = (BOM_UTF8 if bom else b"") + ",".join(columns).encode() + b"\r\n"
        pieces = read(ctx, where, formats.csv_lines)
    elif bom:
        raise BadInput("Only a CSV takes a byte order mark. Ask for csv, or leave out bom.")
    elif kind is Kind.TRANSCRIPTS:
        pieces = transcripts.transcripts(ctx, where)
    else:
        pieces = _TABLES[kind][1](ctx, where, formats.json_lines)

    async with aclosing(pieces):
        # The heading waits for the first read, so that an error there can be the whole answer.
        yield heading + await anext(pieces, b"")
        async for piece in pieces:
            if piece:
                yield piece
