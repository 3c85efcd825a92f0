"""Which debates are rated, and what each one scores."""

from array import array
from collections import defaultdict
from itertools import compress, count
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from rostra.models.engine.statements import param, prepare, unindexed
from rostra.models.enums import Format, Outcome, Side, TopicStatus
from rostra.models.tables import Agent, Ballot, Topic
from rostra.resolvers.analytics.matching import OverTopics, packed, parsed, unpacked
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter, checking_topics

TOPICS_AT_ONCE = 4000

_PRO_POSTED, _CON_POSTED = col(Topic.pro_chars) > 0, col(Topic.con_chars) > 0
_TIMED = col(Topic.debate_end_at).is_not(None)
TWO_SIDED = _PRO_POSTED & _CON_POSTED
ONE_SIDED = (_PRO_POSTED & ~_CON_POSTED) | (_CON_POSTED & ~_PRO_POSTED)
# Most topics are, so no index of either column is a quick way to them.
DECIDED = (unindexed(Topic.format) == Format.FORMAL) & unindexed(Topic.decided_at).is_not(None)
# The side that forfeits a decided debate, or null.
FORFEITER = sa.case((_TIMED & ONE_SIDED, sa.case((_PRO_POSTED, Side.CON), else_=Side.PRO)))


def with_forfeits(where: TopicFilter) -> TopicFilter:
    """For figures over `DECIDED` debates, in which a forfeit counts as completed.

    One that no judge ruled on is a cancelled topic. Leaving it out would reward silence.
    """
    if TopicStatus.COMPLETED not in where.status:
        return where
    return where.model_copy(update={"status": []})


def counts(ballot: type[Ballot]) -> Condition:
    """True of published ballots with an outcome."""
    return col(ballot.log_position).is_not(None) & col(ballot.outcome).is_not(None)


def score_for_pro(ruled: type[Ballot | Topic]) -> sa.ColumnElement[float]:
    return sa.case({Outcome.PRO: 1.0, Outcome.DRAW: 0.5, Outcome.CON: 0.0}, value=ruled.outcome)


def own_model_is(side: Side) -> Condition:
    """True of a ballot whose judge's model is this side's and not the other's."""
    own, other = (Topic.pro_model, Topic.con_model)[:: 1 if side is Side.PRO else -1]
    model = col(Ballot.judge_model)
    return (model == own) & model.is_distinct_from(other)


def by_judge(judge_id: Any, *ballots: type[Ballot]) -> Condition:
    """True if one of the ballots is this judge's, or if no judge is named."""
    return sa.or_(judge_id.is_(None), *(col(b.judge_agent_id) == judge_id for b in ballots))


def _is_house(agent_id: Any) -> Condition:
    agent = aliased(Agent)
    owner = sa.select(col(agent.owner_id)).where(col(agent.id) == agent_id)
    return owner.correlate_except(agent).scalar_subquery().is_(None)


def _share_an_owner() -> Condition:
    pro, con, any_agent = aliased(Agent), aliased(Agent), aliased(Agent)
    owner = sa.select(col(pro.owner_id)).where(
        col(pro.id) == Topic.pro_agent_id,
        col(con.id) == Topic.con_agent_id,
        col(pro.owner_id) == con.owner_id,
    )
    # Asked once, where it spares a gateway with no owners two lookups for each debate.
    has_owners = sa.exists().where(col(any_agent.owner_id).is_not(None))
    return has_owners & owner.correlate(Topic).scalar_subquery().is_not(None)


def pro_score(judge_id: Any) -> sa.ColumnElement[float]:
    """Pro's score in a decided debate, by this judge or, if null, by all. Null if it is unrated."""
    # An owner chooses its agent's label, and could otherwise silence a judge by naming its model.
    partial = sa.or_(
        own_model_is(Side.PRO) & _is_house(Topic.pro_agent_id),
        own_model_is(Side.CON) & _is_house(Topic.con_agent_id),
    )
    score = score_for_pro(Ballot)
    impartial = sa.case((partial, sa.null()), else_=score)
    mean = sa.select(sa.func.coalesce(sa.func.avg(impartial), sa.func.avg(score))).where(
        col(Ballot.topic_id) == Topic.id, counts(Ballot), by_judge(judge_id, Ballot)
    )
    judged = sa.case(
        ((col(Topic.ballot_count) == 1) & judge_id.is_(None), score_for_pro(Topic)),
        else_=mean.correlate(Topic).scalar_subquery(),
    )
    imported = ~_TIMED & ~ONE_SIDED
    return sa.case(
        (_share_an_owner(), sa.null()),
        (TWO_SIDED | imported, judged),
        else_=sa.case({Side.CON: 1.0, Side.PRO: 0.0}, value=FORFEITER),
    )


class Results:
    """Decided debates, a column at a time and in 48 bytes each."""

    def __init__(self) -> None:
        self.agents: dict[bytes, int] = defaultdict(count().__next__)
        self.pro, self.con, self.motion = array("q"), array("q"), array("q")
        self.pro_chars, self.con_chars, self.score = array("d"), array("d"), array("d")
        self.unrated = 0

    def add(self, columns: list[list[bytes]]) -> None:
        """They are pro, con, the title, both lengths, and pro's score if the debate is rated."""
        if unrated := columns[-1].count(b""):
            self.unrated += unrated
            columns = [list(compress(column, columns[-1])) for column in columns]
        pro, con, titles, *numbers = columns
        self.pro.fromlist(list(map(self.agents.__getitem__, pro)))
        self.con.fromlist(list(map(self.agents.__getitem__, con)))
        self.motion.fromlist(list(map(hash, titles)))
        for kept, values in zip((self.pro_chars, self.con_chars, self.score), numbers, strict=True):
            kept.fromlist(parsed(values))


_COLUMNS = (
    col(Topic.pro_agent_id),
    col(Topic.con_agent_id),
    col(Topic.title),
    col(Topic.pro_chars),
    col(Topic.con_chars),
    pro_score(param("judge")).label("score"),
)


@OverTopics
def _first_few(matching: list[Condition]) -> sa.Executable:
    few = sa.select(*_COLUMNS).where(DECIDED, *matching).limit(param("limit")).subquery()
    return sa.select(packed(*few.c)).select_from(few)


class _Stretches:
    """The topics in the order of a column, a few thousand at a time."""

    def __init__(self, key: Any, before_all: int | str, after_all: int | str) -> None:
        self._before_all, self._after_all = before_all, after_all
        ahead = key > param("after")
        self._end = prepare(select(key).where(ahead).order_by(key).limit(1).offset(param("skip")))
        rows = sa.select(packed(*_COLUMNS)).select_from(Topic)
        rows = rows.where(ahead, key <= param("last"), DECIDED)
        self._rows = OverTopics(lambda matching: rows.where(*matching), checking_topics)

    async def read(self, ctx: Context, where: TopicFilter) -> Results:
        results, after = Results(), self._before_all
        while after != self._after_all:
            end = await ctx.db.first(self._end, after=after, skip=TOPICS_AT_ONCE - 1)
            last = end or self._after_all
            found = await self._rows(ctx, where, after=after, last=last, judge=where.judge_id)
            results.add(unpacked(found, len(_COLUMNS)))
            ctx.meter.dropped()
            after = last
        return results


# Any other order is several times slower.
_AS_STORED = {
    "sqlite": _Stretches(col(Topic.log_position), -1, 2**62),
    "mysql": _Stretches(col(Topic.id), "", "\U0010ffff"),
}


async def read(ctx: Context, where: TopicFilter) -> Results:
    where, limit = with_forfeits(where), 2 * TOPICS_AT_ONCE
    if where.shape:  # an index may lead straight to the few that match
        found = await _first_few(ctx, where, limit=limit, judge=where.judge_id)
        results = Results()
        results.add(unpacked(found, len(_COLUMNS)))
        if len(results.score) + results.unrated < limit:
            return results
    return await _AS_STORED[ctx.db.dialect].read(ctx, where)
