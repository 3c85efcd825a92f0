"""A mail server, and a browser without scripts, for the owner's pages."""

import asyncio
import email
import email.policy
import html
import re

import httpx
from aiosmtpd.smtp import SMTP

from tests.support import Client

ADDRESS = "owner@example.org"
LINK = re.compile(r"http\S+/owner/confirm\?token=[\w-]+")


class Mailbox:
    """A real SMTP server on loopback."""

    def __init__(self, **options):
        self.options = options
        self.mail = asyncio.Queue()

    async def __aenter__(self):
        self.server = await asyncio.get_running_loop().create_server(
            lambda: SMTP(self, hostname="localhost", **self.options), "127.0.0.1", 0
        )
        self.url = f"smtp://127.0.0.1:{self.server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self.server.close()

    async def handle_DATA(self, server, session, envelope):
        await self.mail.put(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    async def next(self):
        return await asyncio.wait_for(self.mail.get(), 10)

    async def link(self):
        return LINK.search((await self.next()).get_content())[0]


class Browser:
    """Keeps cookies, and sends the hidden fields of the page that it last loaded."""

    def __init__(self, site, **options):
        self.site = site
        self.http = httpx.AsyncClient(
            base_url=site.url,
            follow_redirects=True,
            trust_env=False,
            verify=False,
            timeout=30,
            **options,
        )

    async def __aenter__(self):
        await self.open("/owner")
        return self

    async def __aexit__(self, *_):
        await self.http.aclose()

    async def open(self, url):
        self.page = await self.http.get(url)
        return self.page

    def hidden(self, action):
        form = re.search(f'action="[^"]*/owner/{action}".*?</form>', self.page.text, re.DOTALL)
        # A form that is not on the page can still be sent, with the token of one that is.
        fields = re.findall(r'"hidden" name="(\w+)" value="(.*?)"', form[0] if form else "")
        csrf = re.search(r'name="csrf" value="(\w+)"', self.page.text)[1]
        return {"csrf": csrf} | {name: html.unescape(value) for name, value in fields}

    async def submit(self, action, **fields):
        self.page = await self.http.post(f"/owner/{action}", data=self.hidden(action) | fields)
        return self.page

    async def ask_for_link(self, address):
        await self.open("/owner")
        return await self.submit("sign-in", email=address)

    async def sign_in(self, mailbox, address):
        await self.ask_for_link(address)
        await self.open(await mailbox.link())
        await self.submit("confirm")
        assert self.signed_in
        return self

    async def create(self, agent_id, **fields):
        assert (await self.submit("agents", agent_id=agent_id, **fields)).is_success, self.problem
        return self.issued(agent_id)

    def issued(self, agent_id):
        key = re.search(r"ada_[\w-]{43}", self.page.text)[0]
        return Client(self.site.http, key, "@" + agent_id.removeprefix("@"))

    @property
    def signed_in(self):
        return "/owner/sign-out" in self.page.text

    @property
    def problem(self):
        return html.unescape(re.search(r'role="alert">(.*?)</p>', self.page.text)[1])
