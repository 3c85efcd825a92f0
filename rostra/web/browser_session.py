"""A browser at the owner's pages: its language, its cookie, and proof that a form is its own."""

import hashlib
import hmac
import secrets
from typing import Any

from fastapi import Request, Response

from rostra.errors import Forbidden, RostraError
from rostra.gateway import Gateway
from rostra.http.messages import error_headers
from rostra.http.requests import (
    address_of,
)
from rostra.resolvers.owners.accounts import SESSION_LASTS
from rostra.web.pages import page
from rostra.web.rendering import templates
from rostra.web.words import CHINESE_ERRORS, WORDS, Language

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
        self.address = address_of(request)
        self.session = request.cookies.get(SESSION_COOKIE) or secrets.token_urlsafe(32)
        asked = (
            request.query_params.get("lang")
            or request.cookies.get(LANGUAGE_COOKIE)
            or request.headers.get("accept-language", "")
        )
        self.language: Language = "zh" if asked.lower().startswith("zh") else "en"
        self.words = WORDS[self.language]
        self.form: dict[str, str] = {}

    @property
    def csrf(self) -> str:
        return hashlib.sha256(f"form of {self.session}".encode()).hexdigest()

    async def read_form(self) -> None:
        """Another site can make a browser send the cookie, but cannot read what it signs."""
        form = await self.request.form(max_files=0, max_fields=10)
        fields = {name: str(value) for name, value in form.items()}
        # A sibling host can plant a cookie, so the browser's word on the sender counts too.
        sender = self.request.headers.get("sec-fetch-site", "same-origin")
        signed = hmac.compare_digest(fields.get("csrf", "").encode(), self.csrf.encode())
        if not signed or sender not in ("same-origin", "none"):
            raise StaleForm("This form has expired, or came from another site. It needs cookies.")
        self.form = fields

    def field(self, name: str) -> str:
        return self.form.get(name, "")

    def show(self, template: str, error: RostraError | None = None, **values: Any) -> Response:
        html = templates.get_template(f"owner/{template}.html").render(
            browser=self, say=self.words, problem=error and self._explain(error), **values
        )
        response = page(html, error.status if error else 200)
        if error:
            response.raw_headers += [h for h in error_headers(error) if h[0] == b"retry-after"]
        return response

    def leave_cookies(self, response: Response) -> None:
        # A request from another site comes without the cookie, and must not overwrite it.
        refused_unseen = self.request.method == "POST" and not self.form
        if self.session != self.request.cookies.get(SESSION_COOKIE) and not refused_unseen:
            self._set(response, SESSION_COOKIE, self.session, int(SESSION_LASTS.total_seconds()))
        if "lang" in self.request.query_params:
            self._set(response, LANGUAGE_COOKIE, self.language, 365 * 86_400)

    def _set(self, response: Response, name: str, value: str, seconds: int) -> None:
        secure = self.url.startswith("https:")
        response.set_cookie(
            name, value, seconds, path="/owner", secure=secure, httponly=True, samesite="lax"
        )

    def _explain(self, error: RostraError) -> str:
        english = " ".join(fault.message for fault in error.faults) or error.message
        key = " ".join([type(error).__name__, *(fault.field for fault in error.faults[:1])])
        return CHINESE_ERRORS.get(key, english) if self.language == "zh" else english
