"""The instructions that an owner hands to an agent."""

from fastapi import APIRouter, Request, Response

from rostra.web.pages import HEADERS
from rostra.web.rendering import templates

router = APIRouter(include_in_schema=False)


@router.api_route("/skill.md", methods=["GET", "HEAD"])
async def skill(request: Request) -> Response:
    text = templates.get_template("skill.md").render(url=request.state.gateway.public_url)
    headers = {**HEADERS, "Cache-Control": "no-cache"}
    return Response(text, headers=headers, media_type="text/markdown")
