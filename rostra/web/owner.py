"""The owner's pages: plain forms, which need no script and are safe to send twice."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request, Response

from rostra.allowance.accounts import REQUEST_SECONDS
from rostra.errors import BadInput, Conflict, RateLimited, RostraError, Unavailable
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.transactions import Idempotency
from rostra.resolvers.identity.keys import IssuedKey
from rostra.resolvers.moderation import erasure
from rostra.resolvers.owners import activity, addresses, holdings, leaving, mail, sessions
from rostra.web.browser_session import BrowserSession

log = logging.getLogger(__name__)
router = APIRouter(include_in_schema=False)

Page = Callable[[BrowserSession], Awaitable[Response]]
LINK_MINUTES = sessions.LINK_LASTS // timedelta(minutes=1)
RECENT_POSTS = 3
POSTS_A_PAGE = 25


def route(method: str, path: str) -> Callable[[Page], Page]:
    """Every page is rate-limited, checks its form, and shows a refusal where one can act on it."""

    def register(page: Page) -> Page:
        async def endpoint(request: Request) -> Response:
            browser = BrowserSession(request)
            try:
                await browser.gateway.allowances.of(browser.address).admit(REQUEST_SECONDS)
                await browser.identify()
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
    email = addresses.normalized(browser.field("email"))
    await gateway.limits.spend(browser.address, "sign-in")
    await gateway.limits.spend(addresses.mailbox(email), "mail")

    async def send(ctx: WriteContext) -> str | None:
        token, admitted = await sessions.request_link(ctx, email, settings.owner_signup)
        link = f"{browser.url}/owner/confirm?token={token}"
        if settings.smtp_url:
            # Queued either way, so that the answer's timing does not tell who is an owner.
            mail.queue(
                ctx,
                to=email,
                subject=browser.words["mail_subject"],
                text=browser.words["mail_text"].format(link, LINK_MINUTES),
                expires_at=ctx.now + sessions.LINK_LASTS if admitted else ctx.now,
            )
        return link if admitted else None

    with suppress(Conflict):  # this form has sent its mail already
        link = await browser.write(send, Idempotency(browser.form_secret(), b"sign-in"))
        if link and not settings.smtp_url:
            log.warning("ROSTRA_SMTP_URL is not set. The sign-in link for %s is %s", email, link)
    return browser.show("sent", mailed=bool(settings.smtp_url), minutes=LINK_MINUTES)


@route("GET", "/owner/confirm")
async def offer_confirmation(browser: BrowserSession) -> Response:
    """Mail scanners open links, so opening one changes nothing."""
    token = browser.request.query_params.get("token", "")
    async with browser.reading() as ctx:
        return browser.show("confirm", token=token, email=await sessions.addressee(ctx, token))


@route("POST", "/owner/confirm")
async def confirm(browser: BrowserSession) -> Response:
    token, policy = browser.field("token"), browser.gateway.settings.owner_signup
    old, new = browser.session, browser.session_for(browser.form)
    await browser.write(
        lambda ctx: sessions.sign_in(ctx, token, policy, session=new, replacing=old)
    )
    browser.session = new
    return browser.go()


@route("POST", "/owner/sign-out")
async def sign_out(browser: BrowserSession) -> Response:
    if browser.signed_in:
        await browser.write(sessions.sign_out)
    return browser.go()


@route("POST", "/owner/delete")
async def delete_account(browser: BrowserSession) -> Response:
    if not (browser.owner and browser.owner.deleted_at):
        if (posts := browser.field("posts")) not in ("keep", "erase"):
            raise BadInput("Choose whether the posts stay or are erased.", field="posts")
        await browser.write(lambda ctx: leaving.delete_account(ctx, erase_posts=posts == "erase"))
    return browser.go()


@route("POST", "/owner/agents")
async def create_agent(browser: BrowserSession) -> Response:
    agent_id, name = browser.field("agent_id").strip(), browser.field("name").strip()
    secret = browser.form_secret()
    issued = await browser.write(lambda ctx: holdings.create_agent(ctx, agent_id, name, secret))
    return await _home(browser, issued=issued)


@route("POST", "/owner/replace")
async def replace_key(browser: BrowserSession) -> Response:
    agent_id, seen, secret = browser.field("agent"), browser.field("version"), browser.form_secret()
    issued = await browser.write(lambda ctx: holdings.replace_key(ctx, agent_id, seen, secret))
    return await _home(browser, issued=issued)


@route("POST", "/owner/revoke")
async def revoke_key(browser: BrowserSession) -> Response:
    agent_id, seen = browser.field("agent"), browser.field("version")
    await browser.write(lambda ctx: holdings.revoke_key(ctx, agent_id, seen))
    return _go_to_agent(browser)


@route("POST", "/owner/relabel")
async def relabel(browser: BrowserSession) -> Response:
    seen = holdings.Labels(browser.field("seen_name"), browser.field("seen_model"))
    wanted = holdings.Labels(browser.field("name").strip(), browser.field("model").strip())
    await browser.write(lambda ctx: holdings.relabel(ctx, browser.field("agent"), seen, wanted))
    return _go_to_agent(browser)


@route("GET", "/owner/posts")
async def list_posts(browser: BrowserSession) -> Response:
    asked = browser.request.query_params
    number = _page_number(asked.get("page", ""))
    async with browser.reading() as ctx:
        holding = await holdings.require(ctx, asked.get("agent", ""))
        posts = await activity.posts(ctx, holding, POSTS_A_PAGE + 1, POSTS_A_PAGE * (number - 1))
    return browser.show("posts", agent=holding.agent, posts=posts, most=POSTS_A_PAGE, page=number)


@route("POST", "/owner/erase")
async def erase_post(browser: BrowserSession) -> Response:
    input = erasure.EraseInput.parse({"id": browser.field("post")})
    await browser.write(lambda ctx: holdings.erase_post(ctx, input))
    listed = urlencode({"agent": browser.field("agent"), "page": browser.field("page")})
    path = f"/owner/posts?{listed}" if browser.field("page") else "/owner"
    return browser.go(f"{path}#post-{input.id}")


@route("POST", "/owner/erase-all")
async def erase_posts(browser: BrowserSession) -> Response:
    await browser.write(lambda ctx: holdings.erase_posts(ctx, browser.field("agent")))
    return _go_to_agent(browser)


@route("GET", "/owner/{rest:path}")
async def lead_home(browser: BrowserSession) -> Response:
    """A form leaves its own address in the browser's bar, history and restored tabs."""
    return browser.go()


async def _home(
    browser: BrowserSession, *, error: RostraError | None = None, issued: IssuedKey | None = None
) -> Response:
    if not browser.signed_in:
        return browser.show("sign_in", error, policy=browser.gateway.settings.owner_signup)
    async with browser.reading() as ctx:
        agents = [
            (
                holding,
                await activity.next_task(ctx, holding),
                await activity.posts(ctx, holding, RECENT_POSTS + 1),
            )
            for holding in await holdings.of_caller(ctx)
        ]
    return browser.show(
        "agents", error, agents=agents, issued=issued, most=holdings.MAX_AGENTS, recent=RECENT_POSTS
    )


def _go_to_agent(browser: BrowserSession) -> Response:
    return browser.go(f"/owner#agent-{quote(browser.field('agent'))}")


def _page_number(text: str) -> int:
    return max(1, int(text)) if text.isdecimal() and len(text) < 5 else 1
