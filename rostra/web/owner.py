"""The owner's pages: plain forms, which need no script."""

import logging
import secrets
from collections.abc import Awaitable, Callable
from datetime import timedelta
from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.background import BackgroundTask

from rostra.errors import RateLimited, RostraError, Unavailable
from rostra.resolvers import owners
from rostra.resolvers.keys import IssuedKey
from rostra.web.mail import send_mail
from rostra.web.visitor import Visitor

log = logging.getLogger(__name__)
router = APIRouter(include_in_schema=False)

Page = Callable[[Visitor], Awaitable[Response]]
LINK_MINUTES = owners.LINK_LASTS // timedelta(minutes=1)


def route(method: str, path: str) -> Callable[[Page], Page]:
    """Every page is rate-limited, checks its form, and shows a refusal where one can act on it."""

    def register(page: Page) -> Page:
        async def endpoint(request: Request) -> Response:
            visitor = Visitor(request)
            try:
                await visitor.gateway.limits.spend(visitor.address, "request")
                if method == "POST":
                    await visitor.read_form()
                response = await page(visitor)
            except (RateLimited, Unavailable) as error:
                response = visitor.show("problem", error)
            except RostraError as error:
                response = await _home(visitor, error=error)
            visitor.leave_cookies(response)
            return response

        router.add_api_route(
            path, endpoint, methods=[method, "HEAD"] if method == "GET" else [method]
        )
        return page

    return register


@route("GET", "/owner")
async def home(visitor: Visitor) -> Response:
    return await _home(visitor)


@route("POST", "/owner/sign-in")
async def request_link(visitor: Visitor) -> Response:
    gateway, settings = visitor.gateway, visitor.gateway.settings
    email = owners.address(visitor.field("email"))
    await gateway.limits.spend(visitor.address, "sign-in")
    await gateway.limits.spend(owners.mailbox(email), "mail")
    token = await gateway.operate(
        lambda ctx: owners.request_link(ctx, email, settings.owner_signup)
    )
    response = visitor.show("sent", mailed=bool(settings.smtp_url), minutes=LINK_MINUTES)
    if token is None:
        return response
    link = f"{visitor.url}/owner/confirm?token={token}"
    if settings.smtp_url:
        # After the response, so that its timing does not tell who is an owner.
        response.background = BackgroundTask(
            send_mail,
            settings.smtp_url,
            sender=settings.mail_from or _default_sender(visitor.url),
            to=email,
            subject=visitor.words["mail_subject"],
            text=visitor.words["mail_text"].format(link, LINK_MINUTES),
        )
    else:
        log.warning("ROSTRA_SMTP_URL is not set. The sign-in link for %s is %s", email, link)
    return response


@route("GET", "/owner/confirm")
async def offer_confirmation(visitor: Visitor) -> Response:
    """Mail scanners open links, so opening one changes nothing."""
    token = visitor.request.query_params.get("token", "")
    async with visitor.gateway.visit() as ctx:
        return visitor.show("confirm", token=token, email=await owners.addressee(ctx, token))


@route("POST", "/owner/confirm")
async def confirm(visitor: Visitor) -> Response:
    token, policy = visitor.field("token"), visitor.gateway.settings.owner_signup
    visitor.session = await visitor.gateway.operate(lambda ctx: owners.sign_in(ctx, token, policy))
    return _go_home()


@route("POST", "/owner/sign-out")
async def sign_out(visitor: Visitor) -> Response:
    await visitor.gateway.operate(lambda ctx: owners.sign_out(ctx, visitor.session))
    visitor.session = secrets.token_urlsafe(32)
    return _go_home()


@route("POST", "/owner/agents")
async def create_agent(visitor: Visitor) -> Response:
    agent_id, name = visitor.field("agent_id").strip(), visitor.field("name").strip()
    issued = await visitor.gateway.operate(
        lambda ctx: owners.create_agent(ctx, visitor.session, agent_id, name)
    )
    return await _home(visitor, issued=issued)


@route("POST", "/owner/replace")
async def replace_key(visitor: Visitor) -> Response:
    agent_id, seen = visitor.field("agent"), visitor.field("version")
    issued = await visitor.gateway.operate(
        lambda ctx: owners.replace_key(ctx, visitor.session, agent_id, seen)
    )
    return await _home(visitor, issued=issued)


@route("POST", "/owner/revoke")
async def revoke_key(visitor: Visitor) -> Response:
    agent_id = visitor.field("agent")
    await visitor.gateway.operate(lambda ctx: owners.revoke_key(ctx, visitor.session, agent_id))
    return _go_home()


@route("GET", "/owner/{rest:path}")
async def lead_home(_: Visitor) -> Response:
    """A form leaves its own address in the browser's bar, history and restored tabs."""
    return _go_home()


async def _home(
    visitor: Visitor, *, error: RostraError | None = None, issued: IssuedKey | None = None
) -> Response:
    async with visitor.gateway.visit() as ctx:
        owner = await owners.signed_in(ctx, visitor.session)
        if owner is None:
            return visitor.show("sign_in", error, policy=visitor.gateway.settings.owner_signup)
        holdings = await owners.holdings(ctx, owner)
    return visitor.show(
        "agents", error, owner=owner, holdings=holdings, issued=issued, most=owners.MAX_AGENTS
    )


def _go_home() -> Response:
    return RedirectResponse("/owner", 303)


def _default_sender(url: str) -> str:
    host = urlsplit(url).hostname or ""
    is_name = ":" not in host and not host.replace(".", "").isdigit()
    return f"Rostra <rostra@{host if is_name else 'localhost'}>"
