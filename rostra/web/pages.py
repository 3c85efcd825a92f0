"""The headers that every page is served with."""

from fastapi.responses import HTMLResponse

# Nothing inline and nothing from another host. Trusted Types make the browser refuse any string
# assigned as HTML, except through the one policy in static/lib/dom.js.
CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        "img-src 'self'",
        "connect-src 'self'",
        "form-action 'self'",
        "base-uri 'none'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",
        "trusted-types server-html",
    ]
)

HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    # An address may hold a sign-in token, so only the origin is sent. Under "no-referrer" a
    # form's Origin header would be "null", which no CSRF check can use.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
}


def page(html: str, status_code: int = 200) -> HTMLResponse:
    """A page that no cache keeps, since some show a key."""
    return HTMLResponse(html, status_code, {**HEADERS, "Cache-Control": "no-store"})
