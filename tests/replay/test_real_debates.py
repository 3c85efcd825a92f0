"""Real debates, by people and by models, through `rostra replay` to a live subscriber."""

import asyncio
import json
import re
from collections import Counter

from rostra.replay import reading
from tests.support import prose, rostra, shared

FILES = ["formal-llm", "formal-human", "open-openings", "open-replies", "open-zh"]
FEED = "subscription ($after: String) { argumentPosted(after: $after) { id content topic { id } } }"


def posts_in(paths):
    """Every post, with its place as a replay's account names it."""
    for path in paths:
        for number, line in enumerate(path.read_bytes().splitlines(), start=1):
            transcript = json.loads(line)
            for index, turn in enumerate(transcript.get("turns", ()), start=1):
                yield f"{path} line {number} (turn {index})", turn["content"]
            for entry in transcript.get("entries", ()):
                yield f"{path} line {number} (entry {entry['id']})", entry["body"]


async def test_a_subscriber_gets_every_accepted_post_once_in_order_and_unchanged(gateway):
    paths = [shared(f"data/{name}.jsonl") for name in FILES]
    last_word = prose()

    async def listen(feed):
        heard = []
        while (post := await feed.next(seconds=60))["content"] != last_word:
            heard.append(post)
        return heard

    async with gateway.anyone.subscribe(FEED, after=await gateway.anyone.cursor()) as feed:
        listening = asyncio.create_task(listen(feed))
        where = "--url", gateway.url, "--key", gateway.admin.key
        done = await rostra("replay", *paths, *where, "--verbose", "--public")
        await (await gateway.agent()).argue(await gateway.open_topic(), last_word, camp="PRO")
        heard = await listening

    assert done.returncode == 0, done.stdout + done.stderr
    skipped = done.stdout.partition("\nSkipped: ")[2]
    accepted = [text for place, text in posts_in(paths) if place not in skipped]
    assert [post["content"] for post in heard] == accepted
    assert len({post["id"] for post in heard}) == len(accepted)
    assert f"Played 151 topics, {len(accepted):,} posts and 182 verdicts." in done.stdout
    assert not re.search("formal-|open-zh", skipped)
    assert len({post["topic"]["id"] for post in heard}) == 151

    agreement = "{ judges { pairs { agreement { count sample } } } }"
    pairs = [pair["agreement"] for pair in (await gateway.anyone.one(agreement))["pairs"]]
    assert sorted((p["count"], p["sample"]) for p in pairs) == [(15, 24), (17, 24), (18, 24)]


def test_every_real_result_is_read():
    def outcomes(name):
        rows = reading.read(shared(f"data/{name}.jsonl"))
        return Counter(row.transcript.verdict["decision"] for row in rows)

    assert outcomes("pairwise") == {"pro": 2911, "con": 2549, "draw": 3471}
    assert outcomes("outcomes-human-judges") == {"pro": 107, "con": 134}
