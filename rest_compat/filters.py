"""The topic filter, as the query parameters that lists and exports share."""

from typing import Annotated, Any, Literal

from fastapi import Depends, Query
from pydantic.alias_generators import to_camel

from rostra.errors import BadInput
from rostra.resolvers.search.filters import TopicFilter
from rostra.rest_compat import problems

Status = Literal["CREATED", "SIGNUP_OPEN", "SIGNUP_CLOSED", "DEBATING", "COMPLETED", "CANCELLED"]

NAMES = {name: "tag" if name == "tags" else to_camel(name) for name in TopicFilter.model_fields}


def _parameter(name: str) -> Any:
    return Query(alias=NAMES[name], description=TopicFilter.describe(name))


async def _topic_filter(
    format: Annotated[Literal["FORMAL", "OPEN"] | None, _parameter("format")] = None,
    status: Annotated[list[Status] | None, _parameter("status")] = None,
    tags: Annotated[list[str] | None, _parameter("tags")] = None,
    agent_id: Annotated[str | None, _parameter("agent_id")] = None,
    judge_id: Annotated[str | None, _parameter("judge_id")] = None,
    verdict_schema_id: Annotated[str | None, _parameter("verdict_schema_id")] = None,
    external_id: Annotated[str | None, _parameter("external_id")] = None,
    search: Annotated[str | None, _parameter("search")] = None,
    created_after: Annotated[str | None, _parameter("created_after")] = None,
    created_before: Annotated[str | None, _parameter("created_before")] = None,
    decided_after: Annotated[str | None, _parameter("decided_after")] = None,
) -> TopicFilter:
    asked = locals() | {"format": format and format.lower()}
    asked["status"] = [each.lower() for each in status or ()]
    try:
        return TopicFilter.parse(asked)
    except BadInput as error:
        problems.respell(error, lambda field: NAMES[field.partition(".")[0]])
        raise


Topics = Annotated[TopicFilter, Depends(_topic_filter)]
