"""A whole replay, as the terminal shows it."""

import time
from collections.abc import Sequence
from pathlib import Path

import httpx
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from rostra.replay import formal, open, transcripts
from rostra.replay.client import Client, Refused, Stopped
from rostra.replay.report import Account, Heading, counted
from rostra.replay.speakers import Cast
from rostra.replay.steps import Stage


def run(
    files: Sequence[Path],
    *,
    url: str,
    key: str,
    prefix: str,
    tags: Sequence[str],
    private: bool,
    pace: float,
    verbose: bool,
) -> bool:
    """Progress goes to standard error and the account to standard output. True if all was read."""
    status = Console(stderr=True)
    columns = TextColumn("Replaying"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    progress = Progress(*columns, console=status, transient=True)
    account = Account()
    stopped = None

    def wait(seconds: float, why: str) -> None:
        _say(status, f"Waiting {seconds:g} s: {why}")
        time.sleep(seconds)

    with httpx.Client(timeout=60) as http, progress:
        client = Client(http, url, wait)
        stage = Stage(client, key, Cast(client, key, prefix), account, tags, private, pace)
        try:
            stage.check_key()
            for path in files:
                _play_file(stage, path, progress, f"{path} line" if files[1:] else "line")
        except (Stopped, Refused, OSError) as error:
            stopped = str(error)
        except KeyboardInterrupt:
            stopped = "Interrupted."

    if account.line:
        out = Console()
        for line in account.report(in_full=verbose):
            _say(out, line)
        if renamed := stage.cast.renamed:
            speaker, id = next(iter(renamed.items()))
            _say(out, "")
            _say(
                out,
                f"{counted(len(renamed), 'speaker')} got another id, because the first choice "
                f"was taken or not allowed: {speaker} is {id}, for one.",
            )
    elif stopped is None:
        stopped = "There are no transcripts to play."
    if stopped:
        _say(status, f"Stopped at {account.line}. {stopped}" if account.line else stopped)
    return not stopped and not account.count(Heading.BAD_LINE)


def _play_file(stage: Stage, path: Path, progress: Progress, label: str) -> None:
    account = stage.account
    with progress.open(path, "rt", encoding="utf-8", errors="surrogateescape") as lines:
        for number, transcript in transcripts.read(lines):
            account.line = f"{label} {number}"
            if isinstance(transcript, transcripts.BadLine):
                account.bad_line(transcript.reason)
                continue
            try:
                if transcript.turns is not None:
                    topic_id = formal.play(stage, transcript, transcript.turns)
                else:
                    topic_id = open.play(stage, transcript, transcript.entries or [])
            except Refused as refusal:
                account.bad_line(str(refusal))
            else:
                link = f"{stage.client.url}/topics/{topic_id}"
                _say(progress.console, f"{account.line}: {link} {transcript.title[:60]}")


def _say(console: Console, text: str) -> None:
    """Prints text from a file or a server with nothing in it that a terminal would obey."""
    plain = "".join(c if c.isprintable() else " " for c in text)
    console.out(plain.encode(console.encoding, "replace").decode(console.encoding), highlight=False)
