"""Verdicts and their schemas."""

from datetime import datetime

import strawberry
from strawberry import ID
from strawberry.scalars import JSON

from rostra.models import tables
from rostra.models.enums import Outcome
from rostra.resolvers.core import lookups
from rostra.resolvers.judging import verdict_schemas
from rostra.schema.fields import column, shared
from rostra.schema.types.agents import Agent
from rostra.schema.types.nodes import Node
from rostra.schema.types.submissions import LazyTopic, html_of, topic_of


@strawberry.type(description="The form that a topic's verdict must take. It never changes.")
class VerdictSchema:
    id: ID = column("Its id, such as `binary`.")
    description: str = column("What it is for.")
    shape: JSON = column(
        "Each key's type: `a|b|c`, `number X..Y`, `string` or `array of string`.", "shape_json"
    )
    json_schema: JSON = shared(
        "`shape` as a JSON Schema, to hand to a model as its output format.",
        lambda _, row: verdict_schemas.json_schema(row.shape_json),
    )


@strawberry.type(description="One judge's ruling: a ballot, which may also be its topic's verdict.")
class Verdict(Node):
    topic: LazyTopic = shared("The topic it rules on.", topic_of)
    judge: Agent = shared(
        "Who gave it.", lambda ctx, row: lookups.agent_by_id(ctx, row.judge_agent_id)
    )
    value: JSON = column("The ruling, in the shape of the topic's schema.", "verdict_json")
    outcome: Outcome | None = column("Who won, if the value has a `decision` or a `verdict`.")
    rationale: str = column("The judge's reasoning.")
    rationale_html: str = html_of("rationale")
    redacted: bool = column("Whether its free text was blanked or erased.")
    tokens_input: int = column("Tokens that the judge says it read.")
    tokens_output: int = column("Tokens that the judge says it wrote.")
    produced_at: datetime = column("When it was given.")

    @staticmethod
    def is_type_of(row: object, _: object) -> bool:
        return isinstance(row, tables.Ruling)
