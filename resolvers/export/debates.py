"""What an export says of a topic itself, beside its posts and ballots."""

from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import among, prepare
from rostra.models.tables import Judge, Topic, Verdict
from rostra.resolvers.analytics import results
from rostra.resolvers.core.context import Context
from rostra.resolvers.export.batches import size_of
from rostra.resolvers.formats import panels


class Debate(NamedTuple):
    topic: Topic
    pro_score: float | None  # if it is rated
    forfeit: str | None
    verdict: Verdict | None
    judges: list[Judge]

    @property
    def panel(self) -> list[str]:
        """The judges beside the chair."""
        return [judge.agent_id for judge in self.judges[1:]]


def size_beside(topic_id: str, *texts: object) -> sa.ColumnElement[int]:
    """That of a topic's one row in another table, if it has one."""
    size = sa.select(size_of(*texts)).where(col(topic_id) == Topic.id)
    return sa.func.coalesce(size.scalar_subquery(), 0)


SIZE = size_of(Topic.summary, Topic.pro_claim, Topic.con_claim, Topic.tags, Topic.metadata_json) + (
    size_beside(Verdict.topic_id, Verdict.verdict_json, Verdict.rationale)
)
_TOPICS = prepare(
    sa.select(
        Topic,
        sa.case((results.DECIDED, results.pro_score(sa.null()))),
        sa.case((results.DECIDED, results.FORFEITER)),
    ).where(among(Topic.id, "ids"))
)
_VERDICTS = prepare(select(Verdict).where(among(Verdict.topic_id, "ids")))


async def read(ctx: Context, ids: list[str]) -> list[Debate]:
    """In the order of `ids`, which must be of topics that the caller may see."""
    topics = {row[0].id: row for row in await ctx.db.all(_TOPICS, ids=ids)}
    verdicts = {verdict.topic_id: verdict for verdict in await ctx.db.all(_VERDICTS, ids=ids)}
    judges = {id: panels.of_topic(ctx, id) for id in ids}
    return [Debate._make((*topics[id], verdicts.get(id), await judges[id])) for id in ids]
