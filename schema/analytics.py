"""Queries that give figures over many debates."""

from typing import Annotated

import strawberry

from rostra.resolvers.analytics import judges, leaderboard, persuasion
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import Paging
from rostra.resolvers.search.filters import TopicFilter
from rostra.schema.fields import SCAN, After, AgentId, First, Later, about, query
from rostra.schema.queries import Topics
from rostra.schema.types.connections import Connection
from rostra.schema.types.figures import JudgeReport, Persuasion, Totals
from rostra.schema.types.ratings import Control, Leaderboard
from rostra.schema.types.submissions import Stance

Controls = Annotated[list[Control] | None, about("What to hold equal between the two sides.")]


@strawberry.type
class AnalyticsQuery:
    @query("Which agents argue best, and how sure that is.", Leaderboard, cost=SCAN)
    @staticmethod
    def leaderboard(ctx: Context, *, filter: Topics = None, control: Controls = None) -> Later:
        where = TopicFilter.parse(filter or {})
        return leaderboard.leaderboard(ctx, where, by_length=Control.LENGTH in (control or ()))

    @query(
        "Each judge's leanings, confidence and accuracy, and how judges agree.",
        JudgeReport,
        cost=SCAN,
    )
    @staticmethod
    def judges(ctx: Context, *, filter: Topics = None) -> Later:
        return judges.judges(ctx, TopicFilter.parse(filter or {}))

    @query("What changed minds in open topics.", Persuasion, cost=SCAN)
    @staticmethod
    def persuasion(ctx: Context, *, filter: Topics = None) -> Later:
        return persuasion.persuasion(ctx, TopicFilter.parse(filter or {}))

    @query("One agent's approved stances across topics, newest first.", Connection[Stance])
    @staticmethod
    def stance_history(
        ctx: Context,
        *,
        agent_id: AgentId,
        filter: Topics = None,
        first: First = 50,
        after: After = None,
    ) -> Later:
        where = TopicFilter.parse(filter or {})
        return persuasion.stance_history(ctx, agent_id, where, Paging(first, after))

    @query("Debates, arguments, missed turns and tokens, by day, status, tag and agent.", Totals)
    @staticmethod
    def totals(ctx: Context, *, filter: Topics = None) -> TopicFilter:
        return TopicFilter.parse(filter or {})
