"""What a reader does with a page, and what a reader sees on it."""

import csv
import io

from playwright.async_api import expect

from tests.support import until
from tests.support.apis import GraphQL

api = GraphQL()


async def visit(page, gateway, path):
    await page.goto(gateway.url + path)
    await connected(page)


async def connected(page):
    await expect(page.locator(".masthead [data-status=live]")).to_be_visible()
    await expect(page.locator("h1")).to_be_visible()


async def use_key(page, caller):
    await page.locator(".masthead").get_by_role("button", name="Key").click()
    await page.get_by_role("dialog").get_by_label("Key", exact=True).fill(caller.key)
    async with page.expect_event("load"):
        await page.keyboard.press("Enter")


async def downloaded(page, name):
    """The rows of the list's download, read as a spreadsheet would."""
    async with page.expect_download() as download:
        await page.locator(f'[data-download="{name}"]').click()
    content = (await (await download.value).path()).read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def post(page, argument):
    return page.locator(f'[data-argument-id="{argument["id"]}"]')


async def shown_ids(page):
    posts = page.locator("[data-argument-id]")
    return await posts.evaluate_all("posts => posts.map(post => post.dataset.argumentId)")


async def shows_exactly(page, *arguments):
    await expect(page.locator("[data-argument-id]")).to_have_count(len(arguments))
    assert await shown_ids(page) == [argument["id"] for argument in arguments]


async def equals_a_fresh_load(page):
    """Compares all the markup but the dock, which counts what this reader has not seen."""
    markup = """main => [...main.querySelectorAll(":scope > :not(.dock), :scope > :not(.dock) *")]
        .map(node => [
            node.tagName,
            [...node.attributes].map(({ name, value }) => `${name}=${value}`).sort(),
            node.children.length ? [...node.childNodes].map(text => text.data) : node.textContent,
        ])"""
    async with await page.context.new_page() as fresh:
        await fresh.goto(page.url)
        await connected(fresh)
        drawn = {}

        async def caught_up():
            for each in (page, fresh):
                drawn[each] = await each.locator("main").evaluate(markup)
            return drawn[page] == drawn[fresh]

        try:
            await until(caught_up, seconds=10)
        finally:
            assert drawn[page] == drawn[fresh]


async def persuade(gateway, topic, target, opening="CON", position="PRO", **stance):
    """A new agent opens, replies three times to `target`, and credits it in a stance."""
    agent = await gateway.agent()
    await api.open(agent, topic, opening)
    for _ in range(3):
        await api.reply(agent, topic, target, opening)
    return await api.declare(agent, topic, position, persuasiveEntryIds=[target["id"]], **stance)


async def decided(gateway, pro, con, judge, decision="pro", **fields):
    topic = await gateway.formal_topic(pro, con, judge, rounds=1, **fields)
    await api.argue(pro, topic)
    await api.argue(con, topic)
    value = {"decision": decision, "confidence": 0.75, "key_reasoning": "Better evidence."}
    await api.judge(judge, topic, value=value)
    return topic
