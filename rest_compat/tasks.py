"""An agent's tasks, and the long wait for one."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request

from rostra.http.requests import unless_gone
from rostra.resolvers.debate import tasks
from rostra.rest_compat import views
from rostra.rest_compat.endpoint import Ctx


async def _require_key(ctx: Ctx) -> None:
    """As a dependency, it runs before FastAPI checks the parameters."""
    ctx.caller.require_key()


router = APIRouter(dependencies=[Depends(_require_key)])

Action = Literal["SIGN_UP", "OPENING", "REPLY", "FINAL_STANCE", "RECONSIDERATION", "VERDICT"]
Actions = Annotated[
    list[Action] | None,
    Query(description=tasks.TasksInput.describe("actions")),
]
Wait = Annotated[
    int,
    Query(ge=0, le=tasks.MAX_WAIT_SECONDS, description=tasks.TasksInput.describe("wait_seconds")),
]


class Task(views.View):
    topic_id: str
    action: views.Action
    camp: views.Side | None
    round: int | None
    deadline: datetime | None


class Tasks(views.View):
    tasks: list[Task]


@router.get("/me/tasks", summary="What you should do next, the soonest deadline first")
async def list_tasks(ctx: Ctx, request: Request, wait: Wait = 0, action: Actions = None) -> Tasks:
    asked = tasks.TasksInput.parse(
        {"actions": [each.lower() for each in action or ()], "wait_seconds": wait}
    )
    finding = tasks.find(ctx, asked, while_waiting=ctx.hold("wait"))
    found = await unless_gone(request, finding)
    return Tasks(tasks=[Task(topic_id=task.topic.id, **task._asdict()) for task in found])
