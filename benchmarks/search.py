"""Searches and lists filtered by date on a large archive, and what indexing adds to a post.

Words follow Zipf's law over a vocabulary of 50,000, so a word's share of the arguments can be
chosen. An outsider asks for the newest 50 matches, each time after a write, so that no answer
comes from the cache. Posts go by turns to the gateway and to a copy of it that indexes nothing.
See `archive` for `--database kept`. One that this benchmark filled also suits `analytics`.
"""

import itertools
import random
import sys
from argparse import Namespace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks import archive
from benchmarks.harness import (
    DATABASES,
    Server,
    Table,
    check,
    deployment,
    median,
    options,
    rostra,
    run,
    spread,
    timed,
)
from benchmarks.harness.debates import POST

WORDS_PER_POST = 60
FIRST_DEBATE = datetime(2025, 1, 1, tzinfo=UTC)  # and one every five minutes
UNINDEXED = """
from rostra.cli import main
from rostra.resolvers.search import index
async def add_nothing(*_): pass
index.add_argument = add_nothing
main()
"""


class Language:
    def __init__(self, size: int = 50_000) -> None:
        draw = random.Random(0)
        letters = "etaoinshrdlcumwfgypbvk"
        weights = [0.88**rank for rank in range(len(letters))]
        lengths = (min(3 + rank.bit_length() // 3, 8) + draw.randint(0, 2) for rank in range(size))
        self.words = ["".join(draw.choices(letters, weights, k=length)) for length in lengths]
        self._sums = list(itertools.accumulate(1 / rank for rank in range(1, size + 1)))

    def text(self, draw: random.Random, length: int = WORDS_PER_POST) -> str:
        return " ".join(draw.choices(self.words, cum_weights=self._sums, k=length)) + ". "

    def word_in(self, share: float) -> str:
        """A word that about this share of the arguments hold."""
        return self.words[round(WORDS_PER_POST / self._sums[-1] / share)]


def queries(language: Language, debates: int) -> dict[str, str]:
    word, (rare, chinese) = language.word_in, archive.RARE_WORDS
    common = language.words[0]
    searches = {
        "A rare word": rare.split()[0],
        "Rare Chinese": chinese,
        **{f"A word in {share:.1%}": word(share) for share in (0.001, 0.003, 0.01, 0.03, 0.3)},
        "The commonest word": common,
        "A rare and a common word": f"{rare.split()[0]} {common}",
        "Two common words": f"{word(0.3)} {word(0.2)}",
        "Two words, each in 3%": f"{word(0.03)} {word(0.031)}",
        "A phrase of common words": f'\\"{common} {language.words[1]}\\"',
        "Three words, each in 10%": " ".join(word(share) for share in (0.1, 0.101, 0.102)),
        "Two words, each in 1%": f"{word(0.01)} {word(0.0101)}",
        "A phrase of words in 10%": f'\\"{word(0.1)} {word(0.101)}\\"',
        "Two letters": common[:2],
    }
    lists = {
        name: f'arguments(order: NEWEST, filter: {{search: "{typed}"}})'
        for name, typed in searches.items()
    }
    by_agent = f'search: "{word(0.3)}", agentId: "{archive.MODELS[0]}"'
    lists["A common word by one agent"] = f"arguments(filter: {{{by_agent}}})"
    for share in (0.003, 0.03):
        by_agent = f'search: "{word(share)}", agentId: "{archive.MODELS[0]}"'
        lists[f"A word in {share:.1%} by one agent"] = f"arguments(filter: {{{by_agent}}})"
    lists["Topics by a rare word"] = f'topics(filter: {{search: "motion {debates - 2}"}})'
    lists["Topics by a common word"] = 'topics(filter: {search: "motion"})'
    lists["Verdicts by a rare word"] = f'verdicts(filter: {{search: "motion {debates - 2}"}})'
    lists["One judge's topics"] = f'topics(filter: {{judgeId: "{archive.JUDGES[0]}"}})'
    for when, number in {
        "the start": 30,
        "the middle": debates // 2,
        "the end": debates - 30,
    }.items():
        at = f'"{(FIRST_DEBATE + number * timedelta(minutes=5)).isoformat()}"'
        for side in ("Before", "After"):
            for name, date in (
                ("topics", "created"),
                ("verdicts", "created"),
                ("arguments", "posted"),
            ):
                lists[f"{name.title()} {side.lower()} {when}"] = (
                    f"{name}(filter: {{{date}{side}: {at}}})"
                )
        lists[f"Topics decided after {when}"] = f"topics(filter: {{decidedAfter: {at}}})"
    return {name: f"{{ list: {field} {{ nodes {{ id }} }} }}" for name, field in lists.items()}


async def time_lists(server: Server, label: str, asked: dict[str, str], times: int) -> None:
    table = Table(label, "First page", "Rows", "First time, ms", "Again, ms", "CPU, ms")
    for name, query in asked.items():
        samples, cpu = [], 0.0
        for _ in range(1 + times):
            await server.house.open(visibility="PRIVATE")
            with server.meter() as meter:
                ms, data = await timed(server.anyone.graphql(query))
            samples.append(ms)
            cpu += meter.server_seconds + meter.database_seconds if len(samples) > 1 else 0
        check(rows := len(data["list"]["nodes"]), f"something in the answer to {query}")
        table.add(name, rows, samples[0], spread(samples[1:]), 1000 * cpu / times)
    table.show()


async def time_posts(
    title: str, before: Server, server: Server, language: Language, turns: int
) -> None:
    draw = random.Random(1)

    async def microseconds(through: Server) -> float:
        debates = [await through.house.formal(rounds=20, visibility="PRIVATE") for _ in range(4)]
        posts = [
            (speaker, {"topicId": debate.id, "content": language.text(draw, 150)})
            for debate in debates
            for speaker in (debate.pro, debate.con) * debate.rounds
        ]
        with through.meter() as meter:
            for speaker, post in posts:
                await speaker.graphql(POST, input=post)
        return 1e6 * (meter.server_seconds + meter.database_seconds) / len(posts)

    pairs = [(await microseconds(before), await microseconds(server)) for _ in range(turns)]
    table = Table("A post of 150 words: CPU of gateway and database", "Gateway", "µs")
    table.add(title, spread([other for other, _ in pairs]))
    table.add("This one", spread([own for _, own in pairs]))
    table.add("More by", f"{median([own / other for other, own in pairs]) - 1:.0%}")
    table.show()


async def compare_posts(asked: Namespace) -> None:
    for database in asked.database or DATABASES:
        async with (
            deployment(database, root=asked.against.resolve()) as deployed,
            deployed.serve() as other,
            rostra(database) as server,
        ):
            await time_posts(f"{asked.against.name}, on {database}", other, server, Language(), 10)


async def measure(asked: Namespace) -> None:
    size, times = (600, 1) if asked.quick else (asked.debates, 5)
    language = Language()
    for database in asked.database or DATABASES:
        async with (
            archive.loaded(database, size, 300, text=language.text) as held,
            held.deployed.serve() as server,
        ):
            label = f"{held.debates * archive.ARGUMENTS_PER_DEBATE:,} arguments on {held.database}"
            if asked.only != "posts":
                await time_lists(server, label, queries(language, held.debates), times)
            if asked.only != "lists":
                unindexed = (sys.executable, "-c", UNINDEXED, "serve")
                async with held.deployed.serve(program=unindexed) as bare:
                    await time_posts("With no index", bare, server, language, 2 * times)


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--database", choices=archive.DATABASES, action="append")
    parser.add_argument("--debates", type=int, default=5000, help="of ten arguments each")
    parser.add_argument("--only", choices=("lists", "posts"))
    parser.add_argument("--against", type=Path, help="compare posts with another checkout's")
    chosen = parser.parse_args()
    run((compare_posts if chosen.against else measure)(chosen), limit_seconds=3600)
