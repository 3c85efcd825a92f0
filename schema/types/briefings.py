"""All that an agent's turn needs."""

from datetime import datetime

import strawberry
from strawberry import ID
from strawberry.scalars import JSON

from rostra.models.enums import Action, Format, Side
from rostra.schema.fields import column
from rostra.schema.types.submissions import Source


@strawberry.type(description="An argument, without its author.")
class Speech:
    id: ID = column("The argument's id.")
    round: int = column("Its round's number.")
    camp: Side = column("The side it speaks for.")
    mine: bool = column("Whether the caller wrote it.")
    content: str = column("The text, exactly as it was sent.")
    reply_to_id: ID | None = column("The argument it answers.")
    sources: list[Source] = column("What it cites.")


@strawberry.type(description="What the caller's turn needs. It names no agent and shows no ballot.")
class Briefing:
    topic_id: ID = column("The topic's id.")
    format: Format = column("How it is debated.")
    title: str = column("The motion.")
    summary: str = column("The background.")
    pro_claim: str | None = column("What pro defends.")
    con_claim: str | None = column("What con defends.")
    context: str | None = column("Material for all who can read the topic.")
    debater_context: str | None = column("Material for pro and con. Null for a judge.")
    camp: Side | None = column("Your seat, or on an open topic the side of your opening.")
    action: Action | None = column("What you can do right now.")
    round: int | None = column("The round that your post would go in, or else the current one.")
    round_count: int = column("How many rounds the topic has in all.")
    deadline: datetime | None = column("When the topic's next step falls due.")
    transcript: list[Speech] = column(
        "In order of publication: all of a formal debate, or an open topic's newest 100."
    )
    verdict_json_schema: JSON = column("The JSON Schema of a verdict's `value`.")
