"""GraphiQL and the REST reference, in a browser that can reach no other host."""

import json
import re
import subprocess

import pytest
from playwright.async_api import expect

from rostra.web import assets
from tests.support import ROOT, prose, rostra, until
from tests.support.streams import subscribers_are

PATIENCE = {"timeout": 60_000}  # these scripts are large
PAGES = {"/graphql": ("/schema.graphql", "type Topic"), "/docs": ("/openapi.json", '"openapi"')}


@pytest.fixture
async def elsewhere(page):
    """The requests for other hosts, all of which fail."""
    page.context.set_default_timeout(PATIENCE["timeout"])
    urls = []

    async def block(route):
        urls.append(route.request.url)
        await route.abort()

    await page.context.route(lambda url: not url.startswith("http://127.0.0.1:"), block)
    return urls


@pytest.fixture
def faults(page):
    found = []
    page.on("pageerror", found.append)
    page.on("console", lambda said: "Security Policy" in said.text and found.append(said.text))
    return found


@pytest.fixture
async def closed(sqlite, launch, assets_dir, tmp_path):
    """A gateway under a prefix, with just the files that the Dockerfile copies."""
    dockerfile = (ROOT / "docker/Dockerfile").read_text()
    (copy,) = re.findall(r"cp --parents.*?[^\\]\n", dockerfile, re.DOTALL)
    subprocess.run(copy.replace("/assets", str(tmp_path)), shell=True, cwd=assets_dir, check=True)
    return await launch(sqlite, assets_dir=tmp_path, public_url="http://127.0.0.1/debates")


async def run_in_graphiql(page, query):
    editor = page.locator(".graphiql-query-editor .CodeMirror")
    await editor.evaluate("(node, text) => node.CodeMirror.setValue(text)", query)
    # GraphiQL reads an edit after a delay. Until then its button lists the example's operations.
    await until(lambda: page.evaluate("(q) => sessionStorage['graphiql:query'] === q", query))
    await page.locator(".graphiql-execute-button:not([aria-haspopup])").click()


async def test_graphiql_works_with_a_key_and_forgets_it_with_the_tab(
    closed, page, elsewhere, faults
):
    pro, con, judge = await closed.agents(3)
    topic = await closed.formal_topic(pro, con, judge, visibility="PRIVATE", sealedRounds=0)
    await page.goto(f"{closed.url}/debates/healthz")
    await page.evaluate("(key) => localStorage.setItem('graphiql:headers', key)", judge.key)
    await page.goto(f"{closed.url}/debates/graphql")
    await expect(page.get_by_text("Public topics need no key")).to_be_visible(**PATIENCE)

    await page.get_by_role("button", name="Headers").click()
    headers = page.locator(".graphiql-editor-tool .CodeMirror:visible")
    await headers.evaluate(
        "(node, text) => node.CodeMirror.setValue(text)", json.dumps(judge.headers)
    )
    await until(lambda: page.evaluate("sessionStorage.getItem('graphiql:headers')"))
    result = page.locator(".result-window")
    await run_in_graphiql(page, "{ viewer { agent { id } } }")
    await expect(result).to_contain_text(judge.id, **PATIENCE)
    await run_in_graphiql(page, "subscription { argumentPosted { id } }")
    await until(subscribers_are(closed, 1))
    await expect(result).to_contain_text(await pro.argue(topic, prose()), **PATIENCE)

    assert judge.key not in json.dumps(await page.context.storage_state()) + page.url
    assert (elsewhere, faults) == ([], [])


async def test_the_rest_reference_makes_a_request(closed, page, elsewhere, faults):
    topic = await closed.open_topic()
    await page.goto(f"{closed.url}/debates/docs")
    await page.locator(".opblock-get [data-path='/api/v1/topics']").click(**PATIENCE)
    await page.get_by_role("button", name="Try it out").click()
    await page.get_by_role("button", name="Execute").click()
    await expect(page.locator(".live-responses-table")).to_contain_text(topic, **PATIENCE)
    await expect(page.locator(".request-url")).to_contain_text(
        f"{closed.url}/debates/api/v1/topics"
    )
    assert (elsewhere, faults) == ([], [])


@pytest.mark.parametrize("path", PAGES)
async def test_without_its_scripts_a_page_says_why(sqlite_gateway, page, elsewhere, path):
    await page.goto(sqlite_gateway.url + path)
    await expect(page.get_by_role("alert")).to_contain_text("ROSTRA_ASSETS_DIR", **PATIENCE)
    schema, mark = PAGES[path]
    assert await page.get_by_role("link").get_attribute("href") == schema
    assert mark in (await sqlite_gateway.http.get(schema)).text


@pytest.mark.parametrize(
    ("path", "added", "shown"),
    [
        ("/graphql", b"", ".graphiql-container"),
        ("/docs", b"", ".swagger-ui .opblock >> nth=0"),
        ("/docs", b"\n", "#failed"),
    ],
)
async def test_only_the_pinned_files_of_a_cdn_run(
    sqlite_gateway, assets_dir, page, elsewhere, path, added, shown
):
    files = assets.find(assets_dir)

    async def stand_in(route):
        file = files[route.request.url.removeprefix(f"{assets.CDN}/")]
        kind = {".js": "text/javascript", ".css": "text/css"}[file.suffix]
        headers = {"Access-Control-Allow-Origin": "*", "Content-Type": kind}
        await route.fulfill(body=file.read_bytes() + added, headers=headers)

    await page.context.route(f"{assets.CDN}/**", stand_in)
    await page.goto(sqlite_gateway.url + path)
    await expect(page.locator(shown)).to_be_visible(**PATIENCE)


async def test_no_other_file_of_the_folder_is_served(sqlite, launch, assets_dir):
    gateway = await launch(sqlite, assets_dir=assets_dir.parent)
    paths = [assets.GRAPHIQL[0].path, "react@18.3.1/package.json", "%2e%2e/package.json"]
    statuses = [(await gateway.http.get(f"/assets/{path}")).status_code for path in paths]
    assert statuses == [200, 404, 404]


async def test_a_folder_without_the_packages_stops_the_start(tmp_path):
    done = await rostra("serve", assets_dir=tmp_path, data_dir=tmp_path)
    pinned = json.loads((ROOT / "docker/package.json").read_text())["dependencies"]
    install = "npm install " + " ".join(map("@".join, pinned.items()))
    assert re.fullmatch(rf"rostra: ROSTRA_ASSETS_DIR: .* {re.escape(install)}\n", done.stderr)
    assert install in (ROOT / "docs/deploying.md").read_text()
