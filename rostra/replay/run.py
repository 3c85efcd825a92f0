"""A whole replay, as the terminal shows it."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from rostra.client.agents import require_admin
from rostra.client.errors import KeyRefused, Refused, Stopped
from rostra.client.files import BadRow
from rostra.client.graphql import Json
from rostra.client.terminal import counted, exit_status, say
from rostra.replay import reading
from rostra.replay.batching import BatchingClient
from rostra.replay.formal import FormalPlayer
from rostra.replay.open import OpenPlayer
from rostra.replay.player import Player
from rostra.replay.report import Notes, Report
from rostra.replay.session import Options, Session
from rostra.replay.transcripts import Result, Transcript

GO_ON = "Run the same command to go on."
RESULTS_AT_ONCE = 25  # a request may hold 30 of one field

EARLIER = """
query ($id: String!) {
  topics(filter: {externalId: $id}, first: 1) {
    nodes { id status currentRound { number } ballots { id } }
  }
}
"""


def main(paths: Sequence[Path], url: str, key: str, options: Options, *, verbose: bool) -> int:
    """Progress goes to standard error, and the report to standard output."""
    status = Console(stderr=True)
    columns = "Replaying", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    progress = Progress(*columns, console=status, transient=True, disable=not status.is_terminal)

    async def work() -> bool:
        async with BatchingClient(url, partial(say, status)) as client:
            await require_admin(client, key)
            replay = Replay(Session(client, key, options), progress)
            try:
                with progress:
                    await replay.play(list({path.resolve(): path for path in paths}.values()))
            finally:
                if replay.line:
                    replay.show_report(Console(), in_full=verbose)
        if not replay.line:
            raise Stopped("There are no debates to play.")
        return not replay.report.has_faults

    return exit_status(work(), f"Stopped. {GO_ON}")


class _Row(NamedTuple):
    player: Player
    external_id: str


class Replay:
    """Topics are created in the order of their rows, and posts are made in theirs."""

    def __init__(self, session: Session, progress: Progress) -> None:
        self.report = Report()
        self.line = ""
        self._session, self._progress = session, progress

    async def play(self, paths: list[Path]) -> None:
        try:
            bar = self._progress.add_task("", total=self._count(paths))
            for batch in self._batches(paths):
                self.line = batch[0].player.notes.line
                await self._play_batch(batch)
                self._progress.advance(bar, len(batch))
        except* (Stopped, Refused, OSError) as stopped:
            cause = stopped.exceptions[0]
            if isinstance(cause, KeyRefused):
                why = f"A key was replaced, perhaps by another replay with this prefix: {cause}"
                raise Stopped(f"Stopped at {self.line}. {why}") from None
            where = self.line or "the start"
            raise Stopped(f"Stopped at {where}. {str(cause).rstrip('.')}. {GO_ON}") from None

    def _count(self, paths: list[Path]) -> int | None:
        """A pipe can be read only once."""
        if self._progress.disable or not all(path.is_file() for path in paths):
            return None
        return sum(isinstance(row, reading.Debate) for path in paths for row in reading.read(path))

    def _batches(self, paths: list[Path]) -> Iterator[list[_Row]]:
        """Results have no posts whose order matters, so many are played side by side."""
        runs = groupby(self._rows(paths), lambda row: isinstance(row.player.transcript, Result))
        for are_results, rows in runs:
            size = RESULTS_AT_ONCE if are_results and not self._session.options.pace else 1
            while batch := list(islice(rows, size)):
                yield batch

    def _rows(self, paths: list[Path]) -> Iterator[_Row]:
        for path in paths:
            for row in reading.read(path):
                self.line = f"{path} line {row.line}" if paths[1:] else f"line {row.line}"
                notes = Notes(self.report, self.line)
                if isinstance(row, BadRow):
                    notes.bad_line(row.reason)
                    continue
                kind = OpenPlayer if row.transcript.turns is None else FormalPlayer
                player = kind(self._session, row.transcript, notes)
                yield _Row(player, self._session.external_id(row.fields))

    async def _play_batch(self, batch: list[_Row]) -> None:
        found = await asyncio.gather(
            *(self._session.call(EARLIER, id=r.external_id) for r in batch)
        )
        ready = []
        for row, topics in zip(batch, found, strict=True):
            earlier = next(iter(topics["nodes"]), None)
            if earlier and _is_finished(earlier, row.player.transcript):
                self.report.played_before += 1
                continue
            try:
                await row.player.prepare()
            except Refused as refusal:
                row.player.notes.bad_line(str(refusal))
            else:
                ready.append((row, earlier))
        async with asyncio.TaskGroup() as group:
            for row, earlier in ready:
                group.create_task(self._play_row(row, earlier))

    async def _play_row(self, row: _Row, earlier: Json | None) -> None:
        player = row.player
        try:
            await player.open(row.external_id, earlier)
            await player.play()
        except Refused as refusal:
            return player.notes.bad_line(str(refusal))
        if not player.has_played:
            self.report.played_before += 1
        elif not isinstance(player.transcript, Result):
            link = f"{self._session.client.url}/topics/{player.topic['id']}"
            title = player.transcript.title[:60]
            say(self._progress.console, f"{player.notes.line}: {link} {title}")

    def show_report(self, console: Console, *, in_full: bool) -> None:
        for line in self.report.lines(in_full=in_full):
            say(console, line)
        if renamed := self._session.speakers.renamed:
            speaker, id = next(iter(renamed.items()))
            say(console)
            say(
                console,
                f"{counted(len(renamed), 'speaker')} got another id, because the first choice "
                f"was taken or not allowed: {speaker} is {id}, for one.",
            )


def _is_finished(topic: Json, transcript: Transcript) -> bool:
    """An export may hold ballots that came after its verdict."""
    judges = {ballot.judge for ballot in transcript.meta.ballots}
    has_all = topic["status"] == "COMPLETED" and len(topic["ballots"]) >= len(judges)
    return has_all or topic["status"] == "CANCELLED"
