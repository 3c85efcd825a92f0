"""What an organizer writes about a topic, at its creation or later."""

from typing import Annotated

import orjson

from rostra.models.enums import Outcome
from rostra.resolvers.core.inputs import (
    OR_EMPTY,
    Input,
    Json,
    Line,
    MaybeProse,
    Prose,
    distinct,
    given,
    text,
)
from rostra.resolvers.publishing import screening
from rostra.resolvers.topics.contexts import Material


class Wording(Input):
    title: Line = given("The motion.")
    summary: Prose = given("The background, in Markdown.")
    pro_claim: MaybeProse = given("What pro defends.", None)
    con_claim: MaybeProse = given("What con defends.", None)
    context: Material = given("Material for all who can read the topic.", None)
    tags: Annotated[list[Annotated[str, text(64)]], OR_EMPTY, distinct(50)] = given(
        "Labels, each of up to 64 characters.", []
    )
    metadata: Json = given("Anything of your own. Only system keys can read it.", None)
    expected_outcome: Outcome | None = given("The true answer, for scoring judges.", None)


class FormalWording(Wording):
    debater_context: Material = given("Material for pro and con, never for a judge.", None)


def refuse_credentials(wording: Wording) -> None:
    texts = {name: value for name, value in wording if isinstance(value, str)}
    texts["tags"] = "\n".join(wording.tags)
    if wording.metadata is not None:
        texts["metadata"] = orjson.dumps(wording.metadata).decode()
    screening.refuse_credentials(**texts)
