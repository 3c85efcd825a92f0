"""Starting the webhook sender, which renders with the same views as any subscription."""

from typing import Any

from rostra.gateway import Gateway
from rostra.resolvers.core.callers import Caller
from rostra.schema.execution.operations import Operation
from rostra.schema.views import subscription_of
from rostra.subscriptions.subscriber import Subscription
from rostra.workers.webhooks.delivery import Deliveries
from rostra.workers.webhooks.sender import Sender


def sending_webhooks(gateway: Gateway) -> Sender:
    """For `async with`, while the gateway runs."""

    def parse(query: str, variables: dict[str, Any], caller: Caller) -> Subscription:
        return subscription_of(gateway, Operation.of(query, None, variables), caller)

    deliveries = Deliveries(gateway.runtime, gateway.tail, gateway.hub, gateway.allowances, parse)
    return Sender(gateway.runtime, gateway.tail, deliveries)
