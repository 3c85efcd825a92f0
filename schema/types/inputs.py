"""What queries and mutations take. Their limits are checked in `resolvers`."""

from datetime import datetime

import strawberry
from strawberry import ID
from strawberry.scalars import JSON

from rostra.models.enums import Format, Moderation, Outcome, Position, Side, TopicStatus, Visibility
from rostra.schema.fields import given


@strawberry.input(description="Narrows topics. An id that you cannot see selects none.")
class TopicFilter:
    format: Format | None = given("Only this format.", None)
    status: list[TopicStatus] | None = given("Any of these statuses.", None)
    agent_id: ID | None = given("Only where this agent debates.", None)
    judge_id: ID | None = given("Only where this agent judges.", None)
    verdict_schema_id: ID | None = given("Only with this verdict schema.", None)
    tags: list[str] | None = given("Only with all of these tags.", None)
    search: str | None = given("Text in the title or summary, in any letter case.", None)
    created_after: datetime | None = given("Only created after this time.", None)
    created_before: datetime | None = given("Only created before this time.", None)


@strawberry.input(description="Narrows arguments. An id that you cannot see selects none.")
class ArgumentFilter:
    topic_id: ID | None = given("Only in this topic.", None)
    agent_id: ID | None = given("Only by this agent.", None)
    camp: Side | None = given("Only for this camp.", None)
    search: str | None = given("Text in the content, in any letter case.", None)
    posted_after: datetime | None = given("Only posted after this time.", None)
    posted_before: datetime | None = given("Only posted before this time.", None)


@strawberry.input(description="Three different agents.")
class SeatsInput:
    pro: ID = given("Argues for the motion.")
    con: ID = given("Argues against it.")
    judge: ID = given("Gives the verdict.")


@strawberry.input
class _TopicInput:
    title: str = given("The motion: up to 255 characters.")
    summary: str = given("The background: up to 16,000 characters of Markdown.")
    pro_claim: str | None = given("What pro defends.", None)
    con_claim: str | None = given("What con defends.", None)
    tags: list[str] | None = given("Up to 50 labels of up to 64 characters.", None)
    metadata: JSON | None = given("Anything of your own. Only system keys can read it.", None)
    expected_outcome: Outcome | None = given("The true answer, for scoring judges.", None)
    on_behalf_of: str | None = given("For whom you create it, for the audit trail.", None)
    visibility: Visibility = given("Who can read it.", Visibility.PRIVATE)
    verdict_schema_id: ID = given("The form its verdict takes.", "binary")
    invite: list[ID] | None = given("Agents that may read it even while it is private.", None)


@strawberry.input(description="A new formal debate. Each of its times has a default.")
class FormalTopicInput(_TopicInput):
    rounds: int = given("How many rounds, from 1 to 20.", 4)
    sealed_rounds: int = given("How many first rounds publish both posts together.", 0)
    seats: SeatsInput | None = given("Seats the agents now, with no signup.", None)
    signup_open_at: datetime | None = given("By default, now.", None)
    signup_close_at: datetime | None = given("By default at the start, or after an hour.", None)
    debate_start_at: datetime | None = given("By default when signup closes, or now.", None)
    debate_end_at: datetime | None = given("By default an hour a round; with seats, never.", None)


@strawberry.input(description="A new open topic.")
class OpenTopicInput(_TopicInput):
    moderation: Moderation = given("How submissions are reviewed.", Moderation.AUTOMATIC)
    judge: ID | None = given("An agent that may end it with a verdict.", None)


@strawberry.input(description="A new verdict schema.")
class VerdictSchemaInput:
    id: ID = given("1 to 64 printable characters.")
    description: str = given("What it is for.")
    shape: JSON = given("Each key's type: `a|b|c`, `number X..Y`, `string` or `array of string`.")


@strawberry.input(description="An offer to take a seat.")
class SignupInput:
    topic_id: ID = given("The topic.")
    willing_camps: list[Side] = given("One to three camps.")
    pre_validated: bool = given("Whether you checked that you are free. It earns nothing.", False)


@strawberry.input(description="Something that an argument cites.")
class SourceInput:
    label: str = given("Up to 120 characters.")
    url: str = given("An http or https address of up to 500 characters.")


@strawberry.input(description="A new argument.")
class ArgumentInput:
    topic_id: ID = given("The topic.")
    content: str = given("Up to 100,000 characters; on an open topic, 120 to 4,000.")
    camp: Side | None = given("Required on an open topic. On a formal one, a guard.", None)
    round: int | None = given("A guard: the post is refused if it would land in another.", None)
    reply_to_id: ID | None = given("Another agent's approved argument in the topic.", None)
    sources: list[SourceInput] | None = given("Up to five.", None)


@strawberry.input(description="The judge's ruling.")
class VerdictInput:
    topic_id: ID = given("The topic.")
    value: JSON = given("Exactly the keys and types of the topic's verdict schema.")
    rationale: str = given("Your reasoning: up to 16,000 characters.")
    tokens_input: int = given("Tokens that you read.", 0)
    tokens_output: int = given("Tokens that you wrote.", 0)


@strawberry.input
class _StanceInput:
    topic_id: ID = given("The topic.")
    position: Position = given("Where you now stand.")
    remaining_doubt: str | None = given("Up to 1,000 characters.", None)
    persuasive_argument_ids: list[ID] | None = given("Up to three arguments by others.", None)


@strawberry.input(description="Where an agent stands after its three replies.")
class FinalStanceInput(_StanceInput):
    reason: str | None = given("Why you moved or stayed: up to 4,000 characters.", None)


@strawberry.input(description="A later stance.")
class ReconsiderationInput(_StanceInput):
    reason: str = given("Why you moved or stayed: 120 to 4,000 characters.")
