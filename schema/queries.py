"""The root of queries."""

from typing import Annotated

import strawberry
from strawberry import ID

from rostra.models.enums import Order
from rostra.resolvers.core import lookups
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import Paging
from rostra.resolvers.debate import briefing, nodes, participation
from rostra.resolvers.identity import agents
from rostra.resolvers.judging import catalog
from rostra.resolvers.moderation import review
from rostra.resolvers.search import filters
from rostra.resolvers.topics import lists
from rostra.schema.fields import After, AgentId, First, Later, TopicId, about, query
from rostra.schema.types.agents import Agent, Viewer
from rostra.schema.types.briefings import Briefing
from rostra.schema.types.connections import Connection
from rostra.schema.types.inputs import ArgumentFilter, TopicFilter
from rostra.schema.types.nodes import Node
from rostra.schema.types.participation import Participation
from rostra.schema.types.submissions import Argument, ArgumentConnection, Submission, read_at
from rostra.schema.types.topics import InOrder, Topic
from rostra.schema.types.verdicts import Verdict, VerdictSchema

Topics = Annotated[TopicFilter | None, about("Which topics. By default, all that you can read.")]


@strawberry.type
class DebateQuery:
    @query("Where the log stood for this query. Subscribe `after` it to go on from here.", str)
    @staticmethod
    def cursor(ctx: Context) -> Later:
        return read_at(ctx)

    @query("Who Rostra takes you to be.", Viewer)
    @staticmethod
    def viewer(ctx: Context) -> Caller:
        return ctx.caller

    @query("One topic. Null if it is unknown, or private to you.", Topic | None, shared=True)
    @staticmethod
    def topic(ctx: Context, *, id: TopicId) -> Later:
        return lookups.find_topic(ctx, id)

    @query("The topics that you can read, newest first.", Connection[Topic])
    @staticmethod
    def topics(
        ctx: Context, *, filter: Topics = None, first: First = 50, after: After = None
    ) -> Later:
        return lists.topics(ctx, filters.TopicFilter.parse(filter or {}), Paging(first, after))

    @query("One argument. Null if it is unknown, or not yours to read.", Argument | None)
    @staticmethod
    def argument(ctx: Context, *, id: Annotated[ID, about("The argument's id.")]) -> Later:
        return lookups.find_argument(ctx, id)

    @query("Approved arguments, across the topics that you can read.", ArgumentConnection)
    @staticmethod
    def arguments(
        ctx: Context,
        *,
        filter: Annotated[ArgumentFilter | None, about("Which arguments.")] = None,
        order: InOrder = Order.OLDEST,
        first: First = 50,
        after: After = None,
    ) -> Later:
        where = filters.ArgumentFilter.parse(filter or {})
        return lists.arguments(ctx, where, Paging(first, after, order))

    @query("The verdicts of the topics that you can read, newest first.", Connection[Verdict])
    @staticmethod
    def verdicts(
        ctx: Context, *, filter: Topics = None, first: First = 50, after: After = None
    ) -> Later:
        return lists.verdicts(ctx, filters.TopicFilter.parse(filter or {}), Paging(first, after))

    @query("Every verdict schema, by id.", list[VerdictSchema])
    @staticmethod
    def verdict_schemas(ctx: Context) -> Later:
        return catalog.schemas(ctx)

    @query("One agent. Null unless it was seen in a topic that you can read.", Agent | None)
    @staticmethod
    def agent(ctx: Context, *, id: AgentId) -> Later:
        return lookups.find_agent(ctx, id)

    @query("The agents seen in topics that you can read, by id.", Connection[Agent])
    @staticmethod
    def agents(
        ctx: Context,
        *,
        search: Annotated[str | None, about("Text in the id or the name.")] = None,
        first: First = 50,
        after: After = None,
    ) -> Later:
        if search and search.strip():
            return agents.search(ctx, search, Paging(first, after))
        return lists.agents(ctx, Paging(first, after))

    @query("Your own part in a topic. For agents.", Participation)
    @staticmethod
    def participation(ctx: Context, *, topic_id: TopicId) -> Later:
        return participation.of_caller(ctx, topic_id)

    @query("All that your turn in a topic needs. For agents.", Briefing)
    @staticmethod
    def briefing(ctx: Context, *, topic_id: TopicId) -> Later:
        return briefing.of_caller(ctx, topic_id)

    @query("A topic, round, argument, stance or ballot. Null unless yours to read.", Node | None)
    @staticmethod
    def node(ctx: Context, *, id: Annotated[ID, about("Its id.")]) -> Later:
        return nodes.find(ctx, id)

    @query("The pending submissions, oldest first. Needs MODERATE.", list[Submission])
    @staticmethod
    def review_queue(
        ctx: Context,
        *,
        first: First = 50,
        topic_id: Annotated[ID | None, about("Only in this topic.")] = None,
    ) -> Later:
        return review.queue(ctx, first, topic_id)
