"""Webhooks: their types and root fields."""

from datetime import datetime

import strawberry
from strawberry import ID

from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.events import webhooks
from rostra.schema.fields import Later, column, personal, query
from rostra.schema.inputs import action


@strawberry.type(description="A stored subscription, whose results are posted to a URL.")
class Webhook:
    id: ID = column("Its id.")
    url: str = column("Where its results are posted.")
    subscription: str = column("The subscription that it runs.")
    cursor: str = personal(
        "It has delivered all up to here.", lambda _, row: str(webhooks.cursor_of(row))
    )
    failures: int = column("How many attempts have failed in a row.")
    last_error: str | None = column("Why the last attempt failed. Null if it did not.")
    next_attempt_at: datetime | None = column("When it tries again. Null unless it is waiting to.")
    paused: bool = column("Whether it waits for `retryWebhook`. It loses nothing meanwhile.")


@strawberry.type(description="A new webhook.")
class IssuedWebhook:
    webhook: Webhook = column("Its record.")
    secret: str = column("What signs its posts, by Standard Webhooks. It is shown this once.")


@strawberry.type
class WebhookQuery:
    @query("The webhooks of the system key that was sent, oldest first.", list[Webhook])
    @staticmethod
    def webhooks(ctx: Context) -> Later:
        return webhooks.of_caller(ctx)


async def _create(ctx: WriteContext, input: webhooks.WebhookInput) -> webhooks.IssuedWebhook:
    from rostra.schema import views  # which needs the schema that this module is part of

    return await webhooks.create(ctx, input, views.parse_feed)


@strawberry.type
class WebhookMutations:
    create_webhook = action(
        "Has each result of a subscription posted to a URL. Needs a system key.",
        IssuedWebhook,
        _create,
        wrapped=True,
    )
    retry_webhook = action(
        "Has a failing or paused webhook try again now.", Webhook, webhooks.retry
    )
    delete_webhook = action("Ends a webhook, and gives its id.", ID, webhooks.delete)
