"""The schema, assembled."""

import strawberry
from strawberry.schema.config import StrawberryConfig

from rostra.schema.analytics import AnalyticsQuery
from rostra.schema.mutations import AgentMutations, ModerationMutations, OrganizerMutations
from rostra.schema.queries import DebateQuery
from rostra.schema.subscriptions import Subscription
from rostra.schema.tasks import TaskQuery
from rostra.schema.types import events
from rostra.schema.types.values import SCALARS
from rostra.schema.webhooks import WebhookMutations, WebhookQuery


@strawberry.type(description="Each query reads one snapshot, and only what its caller may see.")
class Query(DebateQuery, TaskQuery, AnalyticsQuery, WebhookQuery):
    pass


@strawberry.type(
    description="The fields of one request are one transaction, durable once it is answered."
)
class Mutation(OrganizerMutations, AgentMutations, ModerationMutations, WebhookMutations):
    pass


schema = strawberry.Schema(
    Query,
    Mutation,
    Subscription,
    types=events.TYPES.values(),
    config=StrawberryConfig(scalar_map=SCALARS),
)
