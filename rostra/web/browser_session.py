"""A browser at the owner's pages: its owner, language and cookie, and the form that it sent."""

import base64
import hashlib
import hmac
import secrets
from typing import Any, TypeVar

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from rostra.allowance.accounts import WRITE_SECONDS
from rostra.errors import Forbidden, RostraError
from rostra.gateway import Gateway, RequestContext
from rostra.http.messages import error_headers
from rostra.http.requests import address_of
from rostra.models.tables import Owner
from rostra.resolvers.core.transactions import Action, Idempotency, write
from rostra.resolvers.owners import accounts, sessions
from rostra.web.pages import page
from rostra.web.rendering import templates
from rostra.web.words import CHINESE_ERRORS, WORDS, Language

T = TypeVar("T")

SESSION_COOKIE = "rostra_owner"
LANGUAGE_COOKIE = "rostra_language"


class StaleForm(Forbidden):
    pass


class BrowserSession:
    """`session` is a random cookie. Signing in swaps it for one that the database knows."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.gateway: Gateway = request.state.gateway
        self.url = self.gateway.public_url
        self.prefix = self.gateway.settings.prefix
        self.address = address_of(request)
        self.session = request.cookies.get(SESSION_COOKIE) or secrets.token_urlsafe(32)
        self.owner: Owner | None = None
        asked = (
            request.query_params.get("lang")
            or request.cookies.get(LANGUAGE_COOKIE)
            or request.headers.get("accept-language", "")
        )
        self.language: Language = "zh" if asked.lower().startswith("zh") else "en"
        self.words = WORDS[self.language]
        self.form: dict[str, str] = {}
        self.nonce = secrets.token_urlsafe(16)  # tells this page's forms from other pages'

    async def identify(self) -> None:
        async with self.reading() as ctx:
            self.owner = await sessions.owner_of(ctx, self.session)

    @property
    def signed_in(self) -> bool:
        return accounts.caller(self.owner).owner_id is not None

    def reading(self) -> RequestContext:
        return self.gateway.context(accounts.caller(self.owner), self.address)

    async def write(self, action: Action[T], once: Idempotency | None = None) -> T:
        self.gateway.allowances.of(self.address).charge(WRITE_SECONDS)
        return await write(self.gateway.runtime, accounts.caller(self.owner), action, once)

    @property
    def csrf(self) -> str:
        return hashlib.sha256(f"form of {self.session}".encode()).hexdigest()

    async def read_form(self) -> None:
        """Another site can make a browser send the cookie, but cannot read what it signs."""
        form = await self.request.form(max_files=0, max_fields=10)
        fields = {name: str(value) for name, value in form.items()}
        signed = _equal(fields.get("csrf", ""), self.csrf)
        # The second click on Sign in may carry the cookie that the first one earned.
        earned = _equal(self.session, self.session_for(fields))
        # A sibling host can plant a cookie, so the browser's word on the sender counts too.
        sender = self.request.headers.get("sec-fetch-site", "same-origin")
        if not (signed or earned) or sender not in ("same-origin", "none"):
            raise StaleForm("This form has expired, or came from another site. It needs cookies.")
        self.form = fields

    def field(self, name: str) -> str:
        return self.form.get(name, "")

    # A browser shows only the answer to the last of several clicks. So a form's secret is derived
    # from the form, and each of its answers holds the same one.

    def session_for(self, confirmation: dict[str, str]) -> str:
        return self._derive("session", confirmation.get("csrf", ""), confirmation.get("token", ""))

    def form_secret(self) -> str:
        return self._derive("form", self.session, *sorted(self.form.items()))

    def _derive(self, *parts: object) -> str:
        digest = hmac.digest(self.gateway.runtime.pepper.encode(), ascii(parts).encode(), "sha256")
        return base64.urlsafe_b64encode(digest).decode().rstrip("=")

    def show(self, template: str, error: RostraError | None = None, **values: Any) -> Response:
        html = templates.get_template(f"owner/{template}.html").render(
            browser=self,
            prefix=self.prefix,
            say=self.words,
            problem=error and self._explain(error),
            **values,
        )
        response = page(html, error.status if error else 200)
        if error:
            response.raw_headers += [h for h in error_headers(error) if h[0] == b"retry-after"]
        return response

    def go(self, path: str = "/owner") -> Response:
        return RedirectResponse(self.prefix + path, 303)

    def leave_cookies(self, response: Response) -> None:
        # A request from another site comes without the cookie, and must not overwrite it.
        refused_unseen = self.request.method == "POST" and not self.form
        if self.session != self.request.cookies.get(SESSION_COOKIE) and not refused_unseen:
            seconds = int(sessions.SESSION_LASTS.total_seconds())
            self._set(response, SESSION_COOKIE, self.session, seconds)
        if "lang" in self.request.query_params:
            self._set(response, LANGUAGE_COOKIE, self.language, 365 * 86_400)

    def _set(self, response: Response, name: str, value: str, seconds: int) -> None:
        path, secure = f"{self.prefix}/owner", self.url.startswith("https:")
        response.set_cookie(
            name, value, seconds, path=path, secure=secure, httponly=True, samesite="lax"
        )

    def _explain(self, error: RostraError) -> str:
        english = " ".join(fault.message for fault in error.faults) or error.message
        key = " ".join([type(error).__name__, *(fault.field for fault in error.faults[:1])])
        return CHINESE_ERRORS.get(key, english) if self.language == "zh" else english


def _equal(one: str, other: str) -> bool:
    return hmac.compare_digest(ascii(one), ascii(other))
