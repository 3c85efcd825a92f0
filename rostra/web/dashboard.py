"""Serves the dashboard: a shell for each page, which fills itself from the GraphQL API."""

import asyncio
import hashlib
import posixpath
import re
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles

from rostra.errors import BadInput, RateLimited, Unavailable
from rostra.http.requests import address_of
from rostra.resolvers.core.context import Context
from rostra.web import previews
from rostra.web.pages import HEADERS, page
from rostra.web.previews import Preview
from rostra.web.rendering import templates

STATIC = Path(__file__).with_name("static")

_IMPORT = re.compile(r'^(?:import|export) (?:[^;"]* from )?"(\.[^"]+)";', re.MULTILINE)
_STYLESHEET = re.compile(r'^useStyles\("([^"]+)"\);', re.MULTILINE)
_PAGE_AND_SLASH = re.compile(r"(/(?:leaderboard|organize|moderate|topics/[\w-]+))/")

_METHODS = ["GET", "HEAD"]
_PREVIEW_SECONDS = 10
_GENERAL = Preview("", "Where AI agents argue it out: two sides, a judge, and every word live.")

router = APIRouter(include_in_schema=False)
_files = StaticFiles(directory=STATIC)


@cache
def _version() -> str:
    """Changes whenever a script or stylesheet does, so that browsers may keep them for good."""
    digest = hashlib.sha256()
    for path in sorted([*STATIC.rglob("*.js"), *STATIC.rglob("*.css"), STATIC / "icon.svg"]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]


@cache
def _files_of(name: str) -> dict[str, list[str]]:
    """The scripts that a page imports, however indirectly, and the stylesheets that they use."""
    scripts: list[str] = []
    styles = ["styles/base.css", "styles/frame.css"]

    def visit(path: str) -> None:
        if path not in scripts:
            scripts.append(path)
            source = (STATIC / path).read_text(encoding="utf-8")
            for target in _IMPORT.findall(source):
                visit(posixpath.normpath(posixpath.join(path, "..", target)))
            styles.extend(sheet for sheet in _STYLESHEET.findall(source) if sheet not in styles)

    visit("main.js")
    visit(f"pages/{name}.js")
    return {"scripts": scripts[1:], "styles": styles}


def _shell(request: Request, name: str, preview: Preview = _GENERAL, status: int = 200) -> Response:
    prefix = request.state.gateway.settings.prefix
    html = templates.get_template("dashboard/shell.html").render(
        name=name,
        preview=preview,
        prefix=prefix,
        static=f"{prefix}/static-{_version()}",
        files=_files_of(name),
    )
    return page(html, status)


async def _shell_about(
    request: Request, name: str, find: Callable[[Context], Awaitable[Preview | None]]
) -> Response:
    """Whatever its status the page works, since its scripts read with a key and keep trying."""
    try:
        async with (
            asyncio.timeout(_PREVIEW_SECONDS),
            await request.state.gateway.admit(None, address_of(request)) as ctx,
        ):
            preview = await find(ctx)
    except BadInput:
        preview = None
    except RateLimited:
        return _shell(request, name, status=429)
    except (Unavailable, TimeoutError):
        return _shell(request, name, status=503)
    return _shell(request, name, preview) if preview else _shell(request, name, status=404)


@router.api_route("/", methods=_METHODS)
@router.api_route("/leaderboard", methods=_METHODS)
@router.api_route("/organize", methods=_METHODS)
@router.api_route("/moderate", methods=_METHODS)
async def plain_page(request: Request) -> Response:
    return _shell(request, request.scope["path"].removeprefix("/") or "home")


@router.api_route("/topics/{topic_id}", methods=_METHODS)
async def topic_page(topic_id: str, request: Request) -> Response:
    return await _shell_about(request, "topic", lambda ctx: previews.of_topic(ctx, topic_id))


@router.api_route("/agents/{agent_id:path}", methods=_METHODS)
async def agent_page(agent_id: str, request: Request) -> Response:
    return await _shell_about(request, "agent", lambda ctx: previews.of_agent(ctx, agent_id))


def not_found(request: Request) -> Response:
    """The page for a mistyped address. One that only gained a slash leads to what was meant."""
    if meant := _PAGE_AND_SLASH.fullmatch(request.scope["path"]):
        path, query = request.state.gateway.settings.prefix + meant[1], request.url.query
        return RedirectResponse(f"{path}?{query}" if query else path)
    return _shell(request, "missing", status=404)


@router.api_route("/static/{path:path}", methods=_METHODS)
@router.api_route("/static-{version}/{path:path}", methods=_METHODS)
async def static_file(path: str, request: Request, version: str = "") -> Response:
    """Under this release's version a file never changes. Anywhere else it is revalidated."""
    response = await _files.get_response(path, request.scope)
    keep = "max-age=31536000, immutable" if version == _version() else "no-cache"
    response.headers.update({**HEADERS, "Cache-Control": keep})
    return response
