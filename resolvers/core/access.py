"""Who may read what, as SQL conditions. Every read starts from one of them."""

from collections.abc import Collection
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from rostra.errors import NotFound
from rostra.models.engine.statements import Likely, Statement, among, param, prepare
from rostra.models.enums import Format, Scope, TopicStatus, Visibility
from rostra.models.tables import Agent, Ballot, DeletedTopic, Member, Submission, Topic
from rostra.resolvers.core.callers import Caller, ReadScope
from rostra.resolvers.core.context import Context, batched

Condition = sa.ColumnElement[bool]

CALLING = (TopicStatus.CREATED, TopicStatus.SIGNUP_OPEN)  # while a house call lasts
_VIEWER = param("viewer")
_DELETED = prepare(select(DeletedTopic).where(DeletedTopic.id == param("id")))
_HOUSE_AGENTS = prepare(
    select(Agent.id).where(among(Agent.id, "ids"), col(Agent.owner_id).is_(None))
)


def sees_topic(read_scope: ReadScope, viewer: Any = _VIEWER) -> Condition:
    """True of the topics that the caller may read. Run it with `viewer=caller.viewer`."""
    public = Likely(col(Topic.visibility) == Visibility.PUBLIC)
    match read_scope:
        case ReadScope.EVERYTHING:
            return sa.true()
        case ReadScope.PUBLIC:
            return public
        case ReadScope.GUEST:
            return sa.or_(public, col(Topic.id) == viewer)
        case ReadScope.OWN_TOPICS:
            return sa.or_(public, manages_topic(read_scope, viewer))
        case ReadScope.OWNER:
            member, agent = aliased(Member), aliased(Agent)
            has_member = sa.exists().where(
                col(member.topic_id) == Topic.id,
                col(member.agent_id) == agent.id,
                col(agent.owner_id) == viewer,
            )
            return sa.or_(public, has_member.correlate_except(member, agent))
        case ReadScope.AGENT:
            member, agent = aliased(Member), aliased(Agent)
            is_member = sa.exists().where(
                col(member.topic_id) == Topic.id, col(member.agent_id) == viewer
            )
            is_house = sa.exists().where(col(agent.id) == viewer, col(agent.owner_id).is_(None))
            calling = col(Topic.status).in_(CALLING)
            return sa.or_(
                public,
                is_member.correlate_except(member),
                sa.and_(col(Topic.house_call), calling, is_house.correlate_except(agent)),
            )


def manages_topic(read_scope: ReadScope, viewer: Any = _VIEWER) -> Condition:
    """`Caller.manages`, in SQL."""
    if read_scope is ReadScope.OWN_TOPICS:
        is_own: Condition = col(Topic.created_by) == viewer
        return is_own
    return sa.true() if read_scope is ReadScope.EVERYTHING else sa.false()


def sees_topic_of(read_scope: ReadScope, topic_id: Any) -> Condition:
    """True of the rows whose `topic_id` column names a topic that the caller may read."""
    if read_scope is ReadScope.EVERYTHING:
        return sa.true()
    # A scalar subquery, which no planner turns into a join that would ignore the list's order.
    seen = sa.select(sa.literal(1)).where(col(Topic.id) == topic_id, sees_topic(read_scope))
    return seen.correlate_except(Topic).scalar_subquery().is_not(None)


def sees_agent(read_scope: ReadScope) -> Condition:
    """An outsider knows only of itself, and of the agents seen in topics that it may read."""
    if read_scope is ReadScope.EVERYTHING:
        return sa.true()
    seen = sa.select(sa.literal(1)).where(
        col(Member.agent_id) == Agent.id,
        col(Member.seen),
        sees_topic_of(read_scope, Member.topic_id),
    )
    known = seen.correlate(Agent).limit(1).scalar_subquery().is_not(None)
    if read_scope is ReadScope.OWNER:
        return known | (col(Agent.owner_id) == _VIEWER)
    return known | (col(Agent.id) == _VIEWER) if read_scope is ReadScope.AGENT else known


def may_read(caller: Caller, topic: Topic, submission: Submission) -> bool:
    """For a submission in a topic that the caller can see."""
    if submission.is_approved or submission.agent_id == caller.agent_id:
        return True
    # Only a seal holds a formal post back, and being rejected unread does not break the seal.
    is_sealed = topic.format is Format.FORMAL and not submission.was_published
    return caller.may(Scope.MODERATE) and not is_sealed


def may_read_ballot(caller: Caller, topic: Topic, ballot: Ballot) -> bool:
    """For a ballot in a topic that the caller can see. Completion is what unseals it."""
    return topic.status is TopicStatus.COMPLETED or ballot.judge_agent_id == caller.agent_id


def may_read_debater_context(caller: Caller, topic: Topic) -> bool:
    is_debater = caller.agent_id and caller.agent_id in (topic.pro_agent_id, topic.con_agent_id)
    return bool(is_debater) or caller.manages(topic)


def no_such_topic() -> NotFound:
    return NotFound("No such topic. Check its id; a private topic needs a key that may read it.")


async def former_audience(
    ctx: Context, topic_id: str, callers: Collection[Caller]
) -> Collection[Caller]:
    """Which of many callers could read a topic until it was deleted."""
    topic = await ctx.db.first(_DELETED, id=topic_id)
    if topic is None or topic.visibility is Visibility.PUBLIC:
        return callers if topic else ()
    agents = set(topic.member_ids)
    if topic.house_call:
        agents.update(await ctx.db.all(_HOUSE_AGENTS, ids=[c.agent_id for c in callers]))
    return [
        caller
        for caller in callers
        if caller.manages(topic) or caller.agent_id in agents or caller.shared_topic_id == topic_id
    ]


async def audiences(
    ctx: Context, topic_ids: Collection[str], callers: Collection[Caller]
) -> dict[str, Collection[Caller]]:
    """Which of many callers may read each topic, in a few queries however many they are."""
    db, asked = ctx.db, {topic_id: _is_public(ctx, topic_id) for topic_id in topic_ids}
    public = {topic_id for topic_id, is_public in asked.items() if await is_public}
    found = dict.fromkeys(public, callers)  # every scope includes the public one
    if private := set(topic_ids) - public:
        read_scopes = {(caller.read_scope, caller.viewer) for caller in callers}
        agents = [viewer for read_scope, viewer in read_scopes if read_scope is ReadScope.AGENT]
        pairs = await db.all(_SEEN_BY_AGENTS, topics=private, agents=agents) if agents else []
        seen = {(topic_id, ReadScope.AGENT, viewer) for topic_id, viewer in pairs}
        for read_scope, viewer in read_scopes:
            if read_scope not in (ReadScope.AGENT, ReadScope.PUBLIC):
                ids = await db.all(_seen(read_scope), topics=private, viewer=viewer)
                seen |= {(topic_id, read_scope, viewer) for topic_id in ids}
        found |= {t: [c for c in callers if (t, c.read_scope, c.viewer) in seen] for t in private}
    return found


@batched
async def _is_public(ctx: Context, topic_ids: list[str]) -> dict[str, bool]:
    return dict.fromkeys(await ctx.db.all(_seen(ReadScope.PUBLIC), topics=topic_ids), True)


@cache
def _seen(read_scope: ReadScope) -> Statement[str]:
    return prepare(select(Topic.id).where(among(Topic.id, "topics"), sees_topic(read_scope)))


_SEEN_BY_AGENTS: Statement[tuple[str, Any]] = prepare(
    select(Topic.id, Agent.id)
    .join(Agent, among(Agent.id, "agents"))
    .where(among(Topic.id, "topics"), sees_topic(ReadScope.AGENT, Agent.id))
)
