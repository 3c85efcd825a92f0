"""Starting a subscription, with a view that turns events into its results."""

from typing import Any
from weakref import WeakValueDictionary

from graphql import OperationType

from rostra.errors import BadInput
from rostra.gateway import Gateway, RequestContext
from rostra.models.engine.log import Cursor
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.events import feeds
from rostra.resolvers.events.feeds import Feed
from rostra.schema.execution.operations import Operation
from rostra.schema.subscriptions import KINDS
from rostra.schema.views.assembled import AssembledView
from rostra.schema.views.executed import ExecutedView, StrawberryView
from rostra.subscriptions.subscriber import Sink, Subscriber, Subscription, View

_VIEWS: WeakValueDictionary[Any, View] = WeakValueDictionary()


async def subscribe(
    ctx: RequestContext, operation: Operation, sink: Sink, resume: str | None = None
) -> tuple[Subscriber, Cursor]:
    """Joins the hub, and says from where. `resume` overrides the operation's own `after`."""
    feed, view, after = subscription_of(ctx.gateway, operation, ctx.caller)
    async with ctx:
        start = await feeds.start(ctx, feed, resume or after)
    # The hub only hears of revocations from now on, so check the key with no wait in between.
    caller = await ctx.recheck_key()
    subscriber = Subscriber(caller, ctx.account, feed, view, sink, start.position)
    ctx.gateway.hub.add(subscriber)
    return subscriber, start


def feed_of(operation: Operation) -> tuple[Feed, str | None]:
    """What an operation follows, and the cursor that it asks to resume after."""
    if operation.kind is not OperationType.SUBSCRIPTION or len(operation.fields) != 1:
        raise BadInput("Give a subscription, such as `subscription { events { cursor } }`.")
    (field,) = operation.fields
    arguments = field.arguments(operation.variables)
    return Feed(KINDS[field.name], arguments["topic_id"]), arguments["after"]


def parse_feed(query: str, variables: dict[str, Any]) -> tuple[Feed, str | None]:
    return feed_of(Operation.of(query, None, variables))


def subscription_of(gateway: Gateway, operation: Operation, caller: Caller) -> Subscription:
    feed, after = feed_of(operation)
    # A view lasts, so it keeps none of the variables that the document does not use.
    used = {k: v for k, v in operation.raw_variables.items() if k in operation.variables.coerced}
    operation = operation._replace(raw_variables=used)
    if operation.needs_strawberry(gateway.context(caller)):
        return Subscription(feed, StrawberryView(operation, caller, gateway), after)
    key = operation.batch_key()
    view = _VIEWS.get(key) or AssembledView.of(operation, feed)
    if view is None:
        return Subscription(feed, ExecutedView.of(operation, caller), after)
    return Subscription(feed, _VIEWS.setdefault(key, view), after)
