"""The root of subscriptions. The hub supplies the events, and each becomes the root value."""

from typing import Annotated, Any

import strawberry
from strawberry import ID

from rostra.models import tables
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.events import feeds
from rostra.schema.fields import about, shared
from rostra.schema.types.events import Event
from rostra.schema.types.submissions import Argument

Following = Annotated[ID | None, about("One topic. By default, all that you can read.")]
Resuming = Annotated[str | None, about("First get all that followed this cursor. By default, now.")]

KINDS = {"argumentPosted": feeds.ARGUMENTS, "events": feeds.EVENTS}


def _argument(
    ctx: Context, event: tables.Event, *, topic_id: Following = None, after: Resuming = None
) -> Any:
    return lookups.approved_argument(ctx, str(event.subject))


def _event(
    _: Context, event: tables.Event, *, topic_id: Following = None, after: Resuming = None
) -> tables.Event:
    return event


@strawberry.type(description="Each event once and in commit order, or else an error.")
class Subscription:
    argument_posted: Argument = shared("Each argument, as it is published.", _argument)
    events: Event = shared("Everything that happens.", _event)
