"""A whole replay, as the terminal shows it."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from rostra.client.agents import require_admin
from rostra.client.errors import KeyRefused, Refused, Stopped
from rostra.client.files import BadRow
from rostra.client.graphql import Client, Json
from rostra.client.terminal import counted, exit_status, say
from rostra.replay import reading
from rostra.replay.formal import FormalPlayer
from rostra.replay.open import OpenPlayer
from rostra.replay.player import Player
from rostra.replay.report import Notes, Report
from rostra.replay.session import Options, Session
from rostra.replay.transcripts import Result, Transcript

GO_ON = "Run the same command to go on."
RESULTS_AT_ONCE = 16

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
        async with Client(url, partial(say, status)) as client:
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


class Replay:
    """Topics are created in the order of their rows, and posts are made in theirs."""

    def __init__(self, session: Session, progress: Progress) -> None:
        self.report = Report()
        self.line = ""
        self._session, self._progress = session, progress
        self._results: set[asyncio.Task[None]] = set()

    async def play(self, paths: list[Path]) -> None:
        try:
            async with asyncio.TaskGroup() as self._group:
                bar = self._progress.add_task("", total=self._count(paths))
                for path in paths:
                    for row in reading.read(path):
                        self.line = f"{path} line {row.line}" if paths[1:] else f"line {row.line}"
                        await self._play_row(row, Notes(self.report, self.line))
                        self._progress.advance(bar)
        except* (Stopped, OSError) as stopped:
            cause = stopped.exceptions[0]
            if isinstance(cause, KeyRefused):
                why = f"A key was replaced, perhaps by another replay with this prefix: {cause}"
                raise Stopped(f"Stopped at {self.line}. {why}") from None
            raise Stopped(f"Stopped at {self.line or 'the start'}. {cause} {GO_ON}") from None

    def _count(self, paths: list[Path]) -> int | None:
        """A pipe can be read only once."""
        if self._progress.disable or not all(path.is_file() for path in paths):
            return None
        return sum(1 for path in paths for _ in reading.read(path))

    async def _play_row(self, row: reading.Debate | BadRow, notes: Notes) -> None:
        if isinstance(row, BadRow):
            return notes.bad_line(row.reason)
        session, transcript = self._session, row.transcript
        # Results have no posts whose order matters, so many are finished side by side.
        is_quick = isinstance(transcript, Result) and not session.options.pace
        while len(self._results) >= (RESULTS_AT_ONCE if is_quick else 1):
            await asyncio.wait(self._results, return_when=asyncio.FIRST_COMPLETED)
        external_id = session.external_id(row.fields)
        kind = OpenPlayer if transcript.turns is None else FormalPlayer
        player = kind(session, transcript, notes)
        try:
            earlier = next(iter((await session.call(EARLIER, id=external_id))["nodes"]), None)
            if earlier and _is_finished(earlier, transcript):
                self.report.played_before += 1
                return
            await player.open(external_id, earlier)
        except Refused as refusal:
            return notes.bad_line(str(refusal))
        if is_quick:
            task = self._group.create_task(self._finish(player))
            self._results.add(task)
            task.add_done_callback(self._results.discard)
        else:
            await self._finish(player)

    async def _finish(self, player: Player) -> None:
        try:
            await player.play()
        except Refused as refusal:
            return player.notes.bad_line(str(refusal))
        if not player.has_played:
            self.report.played_before += 1
        elif not isinstance(player.transcript, Result):
            link = f"{self._session.client.url}/topics/{player.topic['id']}"
            say(
                self._progress.console,
                f"{player.notes.line}: {link} {player.transcript.title[:60]}",
            )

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
