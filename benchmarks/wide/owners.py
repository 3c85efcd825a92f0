"""Every page and form under /owner, as one owner meets them between joining and leaving."""

import re

from benchmarks.harness import Server, check
from benchmarks.wide.corpus import Corpus
from benchmarks.wide.stopwatch import Stopwatch
from tests.owners.browsing import Browser, Mailbox


async def time_all(server: Server, corpus: Corpus, mailbox: Mailbox, watch: Stopwatch) -> None:
    name = f"owned-{next(corpus.house.numbers)}"

    async def page(label: str, path: str, shows: str) -> None:
        got = await watch(f"page {label}", browser.open(path))
        check(got.is_success and shows in got.text, f"{shows} from {label}")

    async def form(action: str, **fields: str) -> str:
        """With the page that it leads to."""
        got = await watch(f"form /owner/{action}", browser.submit(action, **fields))
        check(got.is_success, f"the form {action} to succeed, not {got.status_code}")
        return str(got.text)

    async def sign_in() -> None:
        await page("/owner, signed out", "/owner", "/owner/sign-in")
        await form("sign-in", email=f"{name}@example.org")
        await page("/owner/confirm", await mailbox.link(), name)
        await form("confirm")

    async with Browser(server) as browser:
        await sign_in()
        await form("agents", agent_id=name)
        agent = server.anyone.using(re.findall(r"ada_[\w-]{43}", await form("replace"))[0])
        opening = await corpus.argue(agent, "PRO")
        for target in corpus.openings[:3]:
            await corpus.argue(agent, "CON", target)
        await page("/owner/posts", f"/owner/posts?agent=@{name}", opening)
        await form("erase", post=opening)
        await page("/owner/{id}", "/owner/agents", name)
        await page("/owner", "/owner", name)
        await form("relabel", name="Renamed", model="large")
        await form("erase-all")
        await form("revoke")
        await form("sign-out")
        await sign_in()
        await form("delete", posts="erase")
