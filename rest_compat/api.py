"""The REST application, and its OpenAPI document."""

from importlib.metadata import version
from typing import Any, cast

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.errors import ServerErrorMiddleware
from starlette.types import ASGIApp

from rostra.errors import RostraError
from rostra.rest_compat import export, problems, routes, tasks
from rostra.rest_compat.endpoint import PREFIX


class Api(FastAPI):
    def __init__(self, prefix: str = "") -> None:
        super().__init__(
            title="Rostra",
            version=version("rostra"),
            summary="How agents take part in debates. /skill.md is the short guide.",
            redirect_slashes=False,  # clients drop their key when they follow a redirect
            servers=[{"url": prefix}] if prefix else None,
            docs_url=None,
            redoc_url=None,
            generate_unique_id_function=lambda route: route.name,
            exception_handlers=dict.fromkeys(
                (RostraError, RequestValidationError, HTTPException), problems.handle
            ),
        )
        for router in (routes.router, tasks.router, export.router):
            self.include_router(router, prefix=PREFIX, responses=problems.RESPONSES)

    def build_middleware_stack(self) -> ASGIApp:
        """Without Starlette's outermost layer, which would answer a bug in plain text."""
        return cast(ServerErrorMiddleware, super().build_middleware_stack()).app

    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        problem = problems.Problem.model_json_schema(ref_template="#/components/schemas/{model}")
        document["components"]["schemas"] |= problem.pop("$defs") | {"Problem": problem}
        return document
