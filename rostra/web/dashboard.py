"""Serves the dashboard: a shell for each page, which fills itself from the GraphQL API."""

import hashlib
import posixpath
import re
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

from rostra.web.pages import HEADERS, page
from rostra.web.rendering import templates

STATIC = Path(__file__).with_name("static")

_IMPORT = re.compile(r'^(?:import|export) (?:[^;"]* from )?"(\.[^"]+)";', re.MULTILINE)
_STYLESHEET = re.compile(r'^useStyles\("([^"]+)"\);', re.MULTILINE)

_PAGES = {
    "/": "home",
    "/topics/{topic_id}": "topic",
    "/leaderboard": "leaderboard",
    "/agents/{agent_id:path}": "agent",
    "/organize": "organize",
    "/moderate": "moderate",
}
_METHODS = ["GET", "HEAD"]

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


def _shell(request: Request, name: str) -> Response:
    prefix = request.state.gateway.settings.prefix
    html = templates.get_template("dashboard/shell.html").render(
        name=name,
        prefix=prefix,
        static=f"{prefix}/static-{_version()}",
        files=_files_of(name),
    )
    return page(html)


def _add_page(path: str, name: str) -> None:
    @router.api_route(path, methods=_METHODS)
    async def shell(request: Request) -> Response:
        return _shell(request, name)


for _path, _name in _PAGES.items():
    _add_page(_path, _name)


@router.api_route("/static/{path:path}", methods=_METHODS)
@router.api_route("/static-{version}/{path:path}", methods=_METHODS)
async def static_file(path: str, request: Request, version: str = "") -> Response:
    """Under this release's version a file never changes. Anywhere else it is revalidated."""
    response = await _files.get_response(path, request.scope)
    keep = "max-age=31536000, immutable" if version == _version() else "no-cache"
    response.headers.update({**HEADERS, "Cache-Control": keep})
    return response
