"""The steps that both formats share. The gateway holds the rules: a replay tries, and reports."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rostra.replay.client import Client, Refused, Stopped
from rostra.replay.report import Account
from rostra.replay.speakers import Actor, Cast
from rostra.replay.transcripts import Transcript, VerdictSchema

TITLE_LENGTH = 255
NO_REASON = "No reason was recorded."

VIEWER = "{ viewer { scopes } }"
POST = """
mutation ($input: ArgumentInput!) {
  postArgument(input: $input) { id topic { currentRound { number } } }
}
"""
VERDICT = "mutation ($input: VerdictInput!) { submitVerdict(input: $input) { id } }"
CANCEL = """
mutation ($id: ID!, $reason: String!) {
  cancelTopic(topicId: $id, reason: $reason) { id }
}
"""
SCHEMA = "mutation ($input: VerdictSchemaInput!) { createVerdictSchema(input: $input) { id } }"
SCHEMAS = "{ verdictSchemas { id shape } }"


@dataclass
class Stage:
    client: Client
    admin_key: str
    cast: Cast
    account: Account
    tags: Sequence[str] = ()
    private: bool = False
    pace: float = 0

    def organize(self, document: str, **variables: Any) -> Any:
        return self.client.call(self.admin_key, document, **variables)

    def check_key(self) -> None:
        if "ADMIN" not in self.organize(VIEWER)["scopes"]:
            raise Stopped(
                "A replay creates agents, so its key needs the admin scope. "
                "Get one with: rostra keys issue-system NAME --scope admin"
            )

    def is_private(self, transcript: Transcript) -> bool:
        return self.private or transcript.rostra.private

    def create_topic(self, document: str, transcript: Transcript, **input: Any) -> str:
        title, summary, details = transcript.title, transcript.summary or "", transcript.rostra
        if not summary.strip():
            summary = title
            self.account.assumed("there is no summary, so the title stands for it")
        if len(title) > TITLE_LENGTH:
            title, summary = f"{title[: TITLE_LENGTH - 1]}…", _with_title(title, summary)
            self.account.assumed("the title is too long, so it is cut, and whole in the summary")
        if details.verdict_schema:
            input["verdictSchemaId"] = self._verdict_schema(details.verdict_schema)
        input |= {
            "title": title,
            "summary": summary,
            "proClaim": details.pro_claim,
            "conClaim": details.con_claim,
            "tags": list(dict.fromkeys([*details.tags, *self.tags])),
            "metadata": details.metadata,
            "expectedOutcome": transcript.meta.correct_camp,
            "visibility": "PRIVATE" if self.is_private(transcript) else "PUBLIC",
        }
        topic_id: str = self.organize(document, input=input)["id"]
        self.account.played["topic"] += 1
        return topic_id

    def post(self, actor: Actor, part: str, **input: Any) -> dict[str, Any] | None:
        """The new argument, or None if the gateway refused it."""
        return self._submit(actor, "post", part, POST, input)

    def finish(self, topic_id: str, transcript: Transcript, judge: Actor | None) -> None:
        details = transcript.rostra
        if transcript.verdict is not None and judge:
            value = transcript.verdict
            if not details.verdict_schema:
                value = self._binary(value)
            reasons = (details.rationale, value.get("key_reasoning"), NO_REASON)
            input = {
                "topicId": topic_id,
                "value": value,
                "rationale": next(r for r in reasons if isinstance(r, str) and r.strip()),
                "tokensInput": details.tokens_input,
                "tokensOutput": details.tokens_output,
            }
            self._submit(judge, "verdict", "verdict", VERDICT, input)
        elif details.cancelled_reason:
            self.organize(CANCEL, id=topic_id, reason=details.cancelled_reason)

    def _submit(
        self, actor: Actor, noun: str, part: str, document: str, input: dict[str, Any]
    ) -> dict[str, Any] | None:
        try:
            made: dict[str, Any] = self.client.call(actor.key, document, input=input)
        except Refused as refusal:
            # Without each post's own length, the posts that are too short share one reason.
            self.account.skipped(re.sub(r", not [\d,]+", "", str(refusal)), part)
            return None
        self.account.played[noun] += 1
        time.sleep(self.pace)
        return made

    def _binary(self, verdict: dict[str, Any]) -> dict[str, Any]:
        decision, reason = verdict.get("decision"), verdict.get("key_reasoning")
        if reason is None or not str(reason).strip():
            reason = NO_REASON
            self.account.assumed(f'the verdict gives no reason, so it reads "{NO_REASON}"')
        return {
            "decision": decision.strip().lower() if isinstance(decision, str) else decision,
            "confidence": verdict.get("confidence"),
            "key_reasoning": reason,
        }

    def _verdict_schema(self, schema: VerdictSchema) -> str:
        shapes = {known["id"]: known["shape"] for known in self.organize(SCHEMAS)}
        if schema.id not in shapes:
            self.organize(SCHEMA, input=schema.model_dump())
        elif shapes[schema.id] != schema.shape:
            raise Refused("CONFLICT", f"The gateway's schema {schema.id!r} has another shape.")
        return schema.id


def _with_title(title: str, summary: str) -> str:
    return summary if title in summary else f"{title}\n\n{summary}"
