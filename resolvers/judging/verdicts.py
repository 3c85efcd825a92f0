"""A judge's ruling, which is a ballot, and may complete its topic."""

from collections.abc import Mapping
from typing import Any

from rostra.errors import Forbidden
from rostra.models.enums import Outcome, TopicStatus
from rostra.models.events import EventKind
from rostra.models.tables import Ballot
from rostra.resolvers.core import lookups, members
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import Count, Json, Prose, checked, given
from rostra.resolvers.formats import panels, rules
from rostra.resolvers.formats.turns import require
from rostra.resolvers.judging import verdict_schemas
from rostra.resolvers.publishing import ballots, screening
from rostra.resolvers.topics import lifecycle, locks

_RESOLUTIONS = {
    "resolved-toward-A": Outcome.PRO,
    "resolved-toward-B": Outcome.CON,
    "irreducibly-contested": Outcome.DRAW,
}


class VerdictInput(locks.AgentInput):
    """A judge's ruling."""

    value: Any = given("Exactly the keys and types of the topic's verdict schema.")
    rationale: Prose = given("Your reasoning.")
    tokens_input: Count = given("Tokens that you read.", 0)
    tokens_output: Count = given("Tokens that you wrote.", 0)


async def submit(ctx: WriteContext, input: VerdictInput) -> Ballot:
    topic, agent_id = await locks.topic_and_agent(ctx, input)
    panel = await panels.of_topic(ctx, topic.id)
    judge = next((each for each in panel if each.agent_id == agent_id), None)
    if judge is None:
        raise Forbidden("Only the topic's judges give its verdict.")
    shape = (await lookups.schema_by_id(ctx, topic.verdict_schema_id)).shape_json
    verdict_schemas.check(shape, input.value)
    for key, item in input.value.items():
        checked(f"value.{key}", Json, item)
    require(rules.of(topic).refusal_to_rule(topic, judge))
    written = verdict_schemas.free_text(shape, input.value)
    screening.refuse_credentials(
        rationale=input.rationale,
        **{f"value.{k}": v if isinstance(v, str) else "\n".join(v) for k, v in written.items()},
    )

    ballot = Ballot(
        topic_id=topic.id,
        judge_agent_id=agent_id,
        seat=judge.seat,
        judge_model=judge.model,
        verdict_json=input.value,
        rationale=input.rationale,
        outcome=outcome_of(input.value),
        confidence=confidence_of(shape, input.value),
        tokens_input=input.tokens_input,
        tokens_output=input.tokens_output,
        produced_at=ctx.now,
    )
    ctx.db.update(judge, is_due=False)
    if topic.status is TopicStatus.COMPLETED:  # it is being judged again
        ballots.publish(ctx, topic, ctx.db.insert(ballot))
        members.set_running(ctx, topic, agent_id, False)
    elif any(each.is_due for each in panel):
        ctx.db.insert(ballot)
        ctx.emit(EventKind.TOPIC_TOUCHED, topic, agent_id)
    else:
        earlier = await ballots.all_cast(ctx, topic.id) if len(panel) > 1 else []
        cast = sorted([*earlier, ctx.db.insert(ballot)], key=lambda each: each.seat)
        await lifecycle.complete(ctx, topic, cast)
    return ballot


def outcome_of(value: Mapping[str, Any]) -> Outcome | None:
    if (decision := value.get("decision")) in list(Outcome):
        return Outcome(decision)
    return _RESOLUTIONS.get(str(value.get("verdict")))


def confidence_of(shape: verdict_schemas.Shape, value: Mapping[str, Any]) -> float | None:
    """Only on the scale from 0 to 1, since no other can be read as a probability."""
    chance = verdict_schemas.Number(0, 1)
    on_scale = "confidence" in shape and verdict_schemas.parse(shape["confidence"]) == chance
    return value["confidence"] if on_scale and chance.admits(value.get("confidence")) else None
