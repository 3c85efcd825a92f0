"""Destroying what an agent wrote. Outcomes and lengths stay, so no rating changes."""

from typing import Any

from sqlmodel import col, select

from rostra.errors import Conflict, NotFound
from rostra.models.engine.statements import Statement, among, param, prepare
from rostra.models.enums import ReviewStatus, Scope
from rostra.models.events import EventKind
from rostra.models.tables import Argument, Ballot, Stance, Topic, Verdict
from rostra.resolvers.core import access, lookups
from rostra.resolvers.core.changes import announce
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import Input, Reference, given
from rostra.resolvers.judging import verdict_schemas
from rostra.resolvers.moderation.review import submission_by_id
from rostra.resolvers.publishing import ballots, publication
from rostra.resolvers.topics import locks

Written = Argument | Stance | Ballot

ERASED = "Erased."

_AUTHORS = (
    (Argument, Argument.agent_id),
    (Stance, Stance.agent_id),
    (Ballot, Ballot.judge_agent_id),
)
_TOPICS_OF: list[Statement[Any]] = [
    prepare(select(model.topic_id).where(among(author, "agents")).distinct())
    for model, author in _AUTHORS
]
_WRITTEN_IN: list[Statement[Any]] = [
    prepare(select(model).where(col(model.topic_id) == param("topic"), among(author, "agents")))
    for model, author in _AUTHORS
]


class EraseInput(Input):
    scope = Scope.MODERATE

    id: Reference = given("The id of an argument, a stance or a ballot.")


class RedactInput(locks.TopicAction):
    scope = Scope.MODERATE


async def erase(ctx: WriteContext, input: EraseInput) -> str:
    """For a moderator, or the owner of its author. Erasing twice is harmless."""
    unknown = NotFound("No such argument, stance or ballot.")
    found = await _by_id(ctx, input.id)
    if not found or not await lookups.topic_by_id(ctx, found.topic_id):
        raise unknown
    topic = await locks.topic(ctx, found.topic_id)
    if (written := await _by_id(ctx, input.id)) is None:  # as it stands under the lock
        raise unknown
    author = written.judge_agent_id if isinstance(written, Ballot) else written.agent_id
    if not ctx.caller.owns(await lookups.agent_by_id(ctx, author)):
        ctx.caller.require_on(topic, input.scope)
        if not _may_read(ctx, topic, written):
            raise unknown
    await _destroy(ctx, topic, written)
    ctx.erase_traces()
    return written.id


async def erase_all_by(ctx: WriteContext, agent_ids: list[str]) -> None:
    """Every argument, stance and ballot of these agents, for a moderator or their owner."""
    for agent_id in agent_ids:
        if not ctx.caller.owns(await lookups.agent_by_id(ctx, agent_id)):
            ctx.caller.require(EraseInput.scope)
    topic_ids = {
        id for statement in _TOPICS_OF for id in await ctx.db.all(statement, agents=agent_ids)
    }
    for topic_id in sorted(topic_ids):
        topic = await locks.topic(ctx, topic_id)
        for statement in _WRITTEN_IN:
            for written in await ctx.db.all(statement, topic=topic_id, agents=agent_ids):
                await _destroy(ctx, topic, written)
    ctx.erase_traces()


async def redact_verdict(ctx: WriteContext, input: RedactInput) -> Verdict:
    """Blanks the judges' own words in every ballot. The decisions and their figures stay."""
    topic = await locks.managed_topic(ctx, input)
    verdict = await lookups.verdict_of_topic(ctx, topic.id)
    if verdict is None:
        raise Conflict("This topic has no verdict to blank.")
    for ballot in await ballots.all_cast(ctx, topic.id):
        await _blank(ctx, topic, ballot, verdict)
    ctx.erase_traces()
    return verdict


async def _by_id(ctx: Context, id: str) -> Written | None:
    return await submission_by_id(ctx, id) or await ballots.by_id(ctx, id)


def _may_read(ctx: Context, topic: Topic, written: Written) -> bool:
    if isinstance(written, Ballot):
        return access.may_read_ballot(ctx.caller, topic, written)
    return access.may_read(ctx.caller, topic, written)


async def _destroy(ctx: WriteContext, topic: Topic, written: Written) -> None:
    if isinstance(written, Ballot):
        return await _blank(ctx, topic, written, await lookups.verdict_of_topic(ctx, topic.id))
    if written.review_status is not ReviewStatus.REJECTED:
        publication.reject(ctx, topic, written, ERASED)
    # The reason for an earlier rejection may quote the text.
    if isinstance(written, Argument):
        ctx.db.update(written, review_reason=ERASED, content="", sources=[], fingerprint=None)
    else:
        ctx.db.update(written, review_reason=ERASED, reason=None, remaining_doubt=None)


async def _blank(ctx: WriteContext, topic: Topic, ballot: Ballot, verdict: Verdict | None) -> None:
    if ballot.redacted:
        return
    shape = (await lookups.schema_by_id(ctx, topic.verdict_schema_id)).shape_json
    written = verdict_schemas.free_text(shape, ballot.verdict_json)
    value = ballot.verdict_json | {key: type(text)() for key, text in written.items()}
    for row in (ballot, verdict):
        if row and row.id == ballot.id:
            ctx.db.update(row, verdict_json=value, rationale="", redacted=True)
    if verdict:
        announce(ctx, topic, EventKind.SUBMISSION_REMOVED, ballot.id)
