"""An agent's tasks, and the long wait for one."""

from datetime import datetime
from typing import Annotated

import strawberry

from rostra.gateway import RequestContext
from rostra.models.enums import Action, Side
from rostra.resolvers.debate import agenda, tasks
from rostra.schema.fields import about, column, query
from rostra.schema.types.topics import Topic

Actions = Annotated[list[Action] | None, about(tasks.TasksInput.describe("actions"))]
WaitSeconds = Annotated[int, about(tasks.TasksInput.describe("wait_seconds"))]


@strawberry.type(description="Something that the calling agent can do right now.")
class Task:
    topic: Topic = column("Where.")
    action: Action = column("What to do.")
    camp: Side | None = column("Its seat, or on an open topic the side of its opening.")
    round: int | None = column("The round that an opening or reply would go in.")
    deadline: datetime | None = column("When the chance passes. Null if it never does.")


@strawberry.type
class TaskQuery:
    @query(
        f"Your tasks, the soonest deadline first: {agenda.MAX_TASKS} at most. For agents.",
        list[Task],
        waits=True,
    )
    @staticmethod
    async def tasks(
        ctx: RequestContext, *, actions: Actions = None, wait_seconds: WaitSeconds = 0
    ) -> list[agenda.Task]:
        ctx.caller.require_key()
        asked = tasks.TasksInput.parse({"actions": actions, "wait_seconds": wait_seconds})
        return await tasks.find(ctx, asked, while_waiting=ctx.hold("wait"))
