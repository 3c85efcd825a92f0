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
from rostra.resolvers.identity.keys import IssuedKey
from rostra.resolvers.owners import accounts
from rostra.web.browser_session import BrowserSession
from rostra.web.mail import send_mail

log = logging.getLogger(__name__)
router = APIRouter(include_in_schema=False)

Page = Callable[[BrowserSession], Awaitable[Response]]
LINK_MINUTES = accounts.LINK_LASTS // timedelta(minutes=1)


def route(method: str, path: str) -> Callable[[Page], Page]:
    """Every page is rate-limited, checks its form, and shows a refusal where one can act on it."""

    def register(page: Page) -> Page:
        async def endpoint(request: Request) -> Response:
            browser = BrowserSession(request)
            try:
                await browser.gateway.limits.spend(browser.address, "request")
                if method == "POST":
                    await browser.read_form()
                response = await page(browser)
            except (RateLimited, Unavailable) as error:
                response = browser.show("problem", error)
            except RostraError as error:
                response = await _home(browser, error=error)
            browser.leave_cookies(response)
            return response

        router.add_api_route(
            path, endpoint, methods=[method, "HEAD"] if method == "GET" else [method]
        )
        return page

    return register


@route("GET", "/owner")
async def home(browser: BrowserSession) -> Response:
    return await _home(browser)


@route("POST", "/owner/sign-in")
async def request_link(browser: BrowserSession) -> Response:
    gateway, settings = browser.gateway, browser.gateway.settings
    email = accounts.address(browser.field("email"))
    await gateway.limits.spend(browser.address, "sign-in")
    await gateway.limits.spend(accounts.mailbox(email), "mail")
    token = await gateway.operate(
        lambda ctx: accounts.request_link(ctx, email, settings.owner_signup)
    )
    response = browser.show("sent", mailed=bool(settings.smtp_url), minutes=LINK_MINUTES)
    if token is None:
        return response
    link = f"{browser.url}/owner/confirm?token={token}"
    if settings.smtp_url:
        # After the response, so that its timing does not tell who is an owner.
        response.background = BackgroundTask(
            send_mail,
            settings.smtp_url,
            sender=settings.mail_from or _default_sender(browser.url),
            to=email,
            subject=browser.words["mail_subject"],
            text=browser.words["mail_text"].format(link, LINK_MINUTES),
        )
    else:
        log.warning("ROSTRA_SMTP_URL is not set. The sign-in link for %s is %s", email, link)
    return response


@route("GET", "/owner/confirm")
async def offer_confirmation(browser: BrowserSession) -> Response:
    """Mail scanners open links, so opening one changes nothing."""
    token = browser.request.query_params.get("token", "")
    async with browser.gateway.context() as ctx:
        return browser.show("confirm", token=token, email=await accounts.addressee(ctx, token))


@route("POST", "/owner/confirm")
async def confirm(browser: BrowserSession) -> Response:
    token, policy = browser.field("token"), browser.gateway.settings.owner_signup
    browser.session = await browser.gateway.operate(
        lambda ctx: accounts.sign_in(ctx, token, policy)
    )
    return _go_home()


@route("POST", "/owner/sign-out")
async def sign_out(browser: BrowserSession) -> Response:
    await browser.gateway.operate(lambda ctx: accounts.sign_out(ctx, browser.session))
    browser.session = secrets.token_urlsafe(32)
    return _go_home()


@route("POST", "/owner/agents")
async def create_agent(browser: BrowserSession) -> Response:
    agent_id, name = browser.field("agent_id").strip(), browser.field("name").strip()
    issued = await browser.gateway.operate(
        lambda ctx: accounts.create_agent(ctx, browser.session, agent_id, name)
    )
    return await _home(browser, issued=issued)


@route("POST", "/owner/replace")
async def replace_key(browser: BrowserSession) -> Response:
    agent_id, seen = browser.field("agent"), browser.field("version")
    issued = await browser.gateway.operate(
        lambda ctx: accounts.replace_key(ctx, browser.session, agent_id, seen)
    )
    return await _home(browser, issued=issued)


@route("POST", "/owner/revoke")
async def revoke_key(browser: BrowserSession) -> Response:
    agent_id = browser.field("agent")
    await browser.gateway.operate(lambda ctx: accounts.revoke_key(ctx, browser.session, agent_id))
    return _go_home()


@route("GET", "/owner/{rest:path}")
async def lead_home(_: BrowserSession) -> Response:
    """A form leaves its own address in the browser's bar, history and restored tabs."""
    return _go_home()


async def _home(
    browser: BrowserSession, *, error: RostraError | None = None, issued: IssuedKey | None = None
) -> Response:
    async with browser.gateway.context() as ctx:
        owner = await accounts.signed_in(ctx, browser.session)
        if owner is None:
            return browser.show("sign_in", error, policy=browser.gateway.settings.owner_signup)
        holdings = await accounts.holdings(ctx, owner)
    return browser.show(
        "agents", error, owner=owner, holdings=holdings, issued=issued, most=accounts.MAX_AGENTS
    )


def _go_home() -> Response:
    return RedirectResponse("/owner", 303)


def _default_sender(url: str) -> str:
    host = urlsplit(url).hostname or ""
    is_name = ":" not in host and not host.replace(".", "").isdigit()
    return f"Rostra <rostra@{host if is_name else 'localhost'}>"
