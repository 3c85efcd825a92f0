"""GraphiQL and the REST reference, and the files that they load."""

from collections.abc import Callable
from functools import cache

from fastapi import APIRouter, HTTPException, Response

from rostra.http.compression import KeptBody
from rostra.http.messages import Answer
from rostra.settings import Settings
from rostra.web import assets
from rostra.web.pages import HEADERS
from rostra.web.rendering import templates

_METHODS = ["GET", "HEAD"]


class Reference:
    """`sdl` gives the text of the GraphQL schema."""

    def __init__(self, settings: Settings, sdl: Callable[[], str]) -> None:
        self._prefix = settings.prefix
        self._sdl = cache(lambda: KeptBody(sdl().encode()))
        self._files = assets.find(settings.assets_dir) if settings.assets_dir else {}
        self.router = APIRouter(include_in_schema=False)
        self.router.add_api_route("/docs", self._rest, methods=_METHODS)
        self.router.add_api_route("/schema.graphql", self._schema, methods=_METHODS)
        self.router.add_api_route("/assets/{path:path}", self._asset, methods=_METHODS)

    def graphiql(self) -> Answer:
        page = self._page("GraphiQL", "graphiql.js", assets.GRAPHIQL, "/schema.graphql")
        headers = [header for header in page.raw_headers if header[0] != b"content-length"]
        return Answer(200, [*headers, (b"vary", b"Accept")], bytes(page.body))

    async def _rest(self) -> Response:
        return self._page("The REST reference", "rest.js", assets.SWAGGER_UI, "/openapi.json")

    async def _schema(self) -> Response:
        headers = {**HEADERS, "Cache-Control": "no-cache"}
        return Response(self._sdl(), headers=headers, media_type="text/plain")

    async def _asset(self, path: str) -> Response:
        if path not in self._files:
            raise HTTPException(404)
        return Response(
            assets.read(self._files[path]),
            headers={**HEADERS, "Cache-Control": "max-age=86400"},
            media_type="text/javascript" if path.endswith(".js") else "text/css",
        )

    def _page(self, title: str, script: str, files: list[assets.Asset], schema: str) -> Response:
        cdn = None if self._files else assets.CDN
        html = templates.get_template("tools/page.html").render(
            title=title, script=script, files=files, schema=schema, prefix=self._prefix, cdn=cdn
        )
        sources = " ".join(["'self'", *(f"{cdn}/{file.path}" for file in files if cdn)])
        policy = (
            f"default-src 'none'; script-src {sources}; style-src {sources} 'unsafe-inline'; "
            "img-src 'self' data:; font-src data:; connect-src 'self'; form-action 'none'; "
            "base-uri 'none'; frame-ancestors 'none'"
        )
        headers = {**HEADERS, "Content-Security-Policy": policy, "Cache-Control": "no-cache"}
        return Response(html, headers=headers, media_type="text/html")
