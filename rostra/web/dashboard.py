"""Serves the dashboard: one shell for every page, which fills itself from the GraphQL API."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

from rostra.web.pages import HEADERS, page

STATIC = Path(__file__).with_name("static")

router = APIRouter(include_in_schema=False)
_files = StaticFiles(directory=STATIC)
_shell = (STATIC / "index.html").read_text(encoding="utf-8")


@router.api_route("/", methods=["GET", "HEAD"])
@router.api_route("/topics/{topic_id}", methods=["GET", "HEAD"])
@router.api_route("/leaderboard", methods=["GET", "HEAD"])
@router.api_route("/agents/{agent_id:path}", methods=["GET", "HEAD"])
@router.api_route("/moderate", methods=["GET", "HEAD"])
async def shell() -> Response:
    return page(_shell)


@router.api_route("/static/{path:path}", methods=["GET", "HEAD"])
async def static_file(path: str, request: Request) -> Response:
    response = await _files.get_response(path, request.scope)
    # Always revalidated, so that an upgrade never leaves a browser mixing old and new modules.
    response.headers.update({**HEADERS, "Cache-Control": "no-cache"})
    return response
