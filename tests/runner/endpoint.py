"""A stand-in for a model provider, with planted strengths and the habits of real ones.

A debater's strength is the number at the end of its model's name, and each speech states it. A
judge reads the speeches, and finds for the stronger side.
"""

import asyncio
import json
import re
import time
from collections import Counter, defaultdict
from email.utils import formatdate

from aiohttp import web

from tests.support import prose

PROMPT_TOKENS, ANSWER_TOKENS = 100, 10
TOKENS = PROMPT_TOKENS + ANSWER_TOKENS
SECRET_THOUGHT = "my private plan"

QUIRKS = (
    "thinks",
    "thinks without an opening tag",
    "answers in parts",
    "fences JSON",
    "introduces JSON",
    "refuses json_schema",
    "refuses response_format",
    "refuses max_tokens",
    "insists on alternation",
    "fails once",
    "asks for a wait by date",
)


def error(status, message, headers=None, **fields):
    body = {"error": {"message": message, **fields}}
    return web.json_response(body, status=status, headers=headers)


def completion(content, finish_reason="stop", prompt_tokens=PROMPT_TOKENS):
    message = {"role": "assistant", "content": content, "reasoning_content": SECRET_THOUGHT}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": ANSWER_TOKENS}
    choice = {"message": message, "finish_reason": finish_reason}
    return web.json_response({"choices": [choice], "usage": usage})


def out_of_quota():
    return error(429, "You exceeded your current quota.", code="insufficient_quota")


class Endpoint:
    def __init__(self, *, seconds=0, remembers=True):
        self.seconds, self.remembers = seconds, remembers
        self.quirks = defaultdict(set)
        self.script = defaultdict(list)
        """By model, what it sends before its usual answers: texts or responses."""
        self.always = {}
        """By model, a function that makes its every response."""
        self.requests, self.headers = [], []
        self.answered, self.refused = Counter(), Counter()
        self.in_flight = self.most_in_flight = 0
        self.spans = []
        self.limit = float("inf")
        """Once it has answered this many calls, it holds the rest."""
        self._seen = set()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**24)
        app.router.add_post("/v1/chat/completions", self._complete)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    @property
    def calls(self):
        return self.answered.total()

    def prompts(self, model):
        asked = (each for each in self.requests if each["model"] == model)
        return ["\n".join(message["content"] for message in each["messages"]) for each in asked]

    async def _complete(self, request):
        asked, began = await request.json(), time.monotonic()
        if self.remembers:
            self.requests.append(asked)
            self.headers.append(dict(request.headers))
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(self.seconds)
            while self.calls >= self.limit:
                await asyncio.sleep(0.01)
            response = self._respond(asked)
        finally:
            self.in_flight -= 1
        (self.answered if response.status == 200 else self.refused)[asked["model"]] += 1
        self.spans.append((began, time.monotonic()))
        return response

    def _respond(self, asked):
        model = asked["model"]
        if model in self.always:
            return self.always[model]()
        if (refusal := self._refusal(asked, self.quirks[model])) is not None:
            return refusal
        if self.script[model]:
            scripted = self.script[model].pop(0)
            return completion(scripted) if isinstance(scripted, str) else scripted
        return completion(_dressed(_answer(asked), self.quirks[model]))

    def _refusal(self, asked, quirks):
        form = asked.get("response_format", {}).get("type")
        roles = [message["role"] for message in asked["messages"]]
        if "refuses json_schema" in quirks and form == "json_schema":
            return error(400, "This response_format type is unavailable now")
        if "refuses response_format" in quirks and form:
            return error(422, "Extra inputs are not permitted")
        if "refuses max_tokens" in quirks and "max_tokens" in asked:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        alternating = [("user", "assistant")[n % 2] for n in range(len(roles))]
        if "insists on alternation" in quirks and roles != alternating:
            return error(400, "Conversation roles must alternate user/assistant/user/assistant/...")
        for quirk in quirks & {"fails once", "asks for a wait by date"}:
            if (asked["model"], quirk) not in self._seen:
                self._seen.add((asked["model"], quirk))
                date = {"Retry-After": formatdate(time.time() + 1, usegmt=True)}
                return error(500, "Oops") if quirk == "fails once" else error(429, "Slow", date)
        return None


def _answer(asked):
    text = "\n".join(message["content"] for message in asked["messages"])
    _, wants_json, schema = asked["messages"][-1]["content"].rpartition("fits this schema: ")
    if not wants_json:
        strength = re.search(r"\d*$", asked["model"])[0] or 0
        return prose(f"Strength {strength}, says {asked['model']}.")
    strengths = dict(re.findall(r'<speech side="(\w+)"[^>]*>\nStrength (\d+)', text))
    pro, con = (int(strengths.get(side, 0)) for side in ("PRO", "CON"))
    samples = {"string": "Reasons.", "number": 0.75, "array": ["A point."]}
    fields = json.loads(schema)["properties"]
    value = {k: v["enum"][0] if "enum" in v else samples[v["type"]] for k, v in fields.items()}
    if "decision" in value:
        value["decision"] = "draw" if pro == con else "pro" if pro > con else "con"
    return json.dumps(value)


def _dressed(text, quirks):
    if text.startswith("{") and "fences JSON" in quirks:
        text = f"```json\n{text}\n```"
    if text.startswith(("{", "`")) and "introduces JSON" in quirks:
        text = f"Here is my verdict {{as asked}}: {text} I hope that helps."
    thought = f'{SECRET_THOUGHT} {{"decision": "draw", "confidence": 1, "key_reasoning": ""}}'
    if "thinks" in quirks:
        text = f"<think>{thought}</think>\n\n{text}"
    elif "thinks without an opening tag" in quirks:
        text = f"{thought}</think>\n\n{text}"
    if "answers in parts" in quirks:
        return [{"type": "thinking", "text": SECRET_THOUGHT}, {"type": "text", "text": text}]
    return text
