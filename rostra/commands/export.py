"""`rostra export`."""

import asyncio
import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing, nullcontext
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rostra.errors import BadInput, CannotStart
from rostra.models.enums import Format, TopicStatus
from rostra.resolvers.export.kinds import BOM_ADVICE, FileType, Kind

_TIME = "A date, or a time with its offset, as in 2030-01-31T09:00Z."


def export(
    kind: Annotated[Kind, typer.Argument(help="What each line holds.")] = Kind.TRANSCRIPTS,
    output: Annotated[
        Path | None, Option("--output", "-o", dir_okay=False, help="Default: standard output.")
    ] = None,
    format: Annotated[
        FileType | None, Option(help="Default: csv if the output's name ends so, else jsonl.")
    ] = None,
    bom: Annotated[bool, Option("--bom", help=BOM_ADVICE)] = False,
    public: Annotated[bool, Option("--public", help="Only what anyone may read.")] = False,
    topic_format: Annotated[Format | None, Option(case_sensitive=False)] = None,
    status: Annotated[
        list[TopicStatus] | None, Option(case_sensitive=False, help="Repeatable: any of them.")
    ] = None,
    tag: Annotated[list[str] | None, Option(help="Repeatable: all of them.")] = None,
    agent_id: Annotated[str | None, Option(help="Only where this agent debates.")] = None,
    judge_id: Annotated[str | None, Option(help="Only where this agent judges.")] = None,
    verdict_schema_id: Annotated[str | None, Option(help="Only with this schema.")] = None,
    search: Annotated[str | None, Option(help="Words in the title, summary or tags.")] = None,
    created_after: Annotated[str | None, Option(help=_TIME)] = None,
    created_before: Annotated[str | None, Option(help=_TIME)] = None,
    decided_after: Annotated[str | None, Option(help=_TIME)] = None,
) -> None:
    """Write out debates, arguments, ballots or stances, or transcripts for `rostra replay`."""
    from rostra.commands.operating import command_settings
    from rostra.models import migrations
    from rostra.models.engine.database import Database
    from rostra.resolvers.core.callers import ANYONE, OPERATOR
    from rostra.resolvers.core.context import Context, Runtime
    from rostra.resolvers.export import files
    from rostra.resolvers.search.filters import TopicFilter

    try:
        where = TopicFilter.parse(
            {
                "format": topic_format,
                "status": status,
                "tags": tag,
                "agent_id": agent_id,
                "judge_id": judge_id,
                "verdict_schema_id": verdict_schema_id,
                "search": search,
                "created_after": created_after,
                "created_before": created_before,
                "decided_after": decided_after,
            }
        )
    except BadInput as error:
        raise typer.BadParameter(error.describe(lambda f: f"--{f.replace('_', '-')}")) from None
    named_csv = output is not None and output.suffix.lower() == ".csv"
    file_type = format or (FileType.CSV if named_csv else FileType.JSONL)
    settings = command_settings()
    migrations.set_up(settings)

    async def run() -> None:
        database = Database(settings)
        runtime = Runtime(database, pepper="")  # reading needs no key, so it needs no secret
        ctx = Context(runtime, ANYONE if public else OPERATOR, database.snapshot())
        try:
            await _write(files.export(ctx, where, kind, file_type, bom=bom), output)
        finally:
            await database.close()

    asyncio.run(run())


async def _write(pieces: AsyncGenerator[bytes], output: Path | None) -> None:
    async with aclosing(pieces):
        first = await anext(pieces)  # a refusal must not empty an existing file
        try:
            with output.open("wb") if output else nullcontext(sys.stdout.buffer) as file:
                file.write(first)
                async for piece in pieces:
                    file.write(piece)
                file.flush()
        except BrokenPipeError:
            raise  # as under `| head`; typer ends quietly
        except OSError as error:
            raise CannotStart(f"Cannot write the export: {error}") from error
