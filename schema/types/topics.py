"""Topics and their parts."""

from datetime import datetime
from typing import Annotated, Any

import strawberry
from strawberry import ID
from strawberry.scalars import JSON

from rostra.models import tables
from rostra.models.enums import (
    Format,
    Moderation,
    Order,
    Outcome,
    Position,
    Side,
    SpeakingOrder,
    TopicStatus,
    Visibility,
)
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import Paging
from rostra.resolvers.debate import signups, tally
from rostra.resolvers.formats import formal, panels
from rostra.resolvers.publishing import ballots
from rostra.resolvers.topics import (
    camps,
    contexts,
    lists,
    private_fields,
    rounds,
    share_links,
    transcripts,
)
from rostra.schema.fields import After, First, about, column, paged, personal, shared
from rostra.schema.types.agents import Agent, agent_of
from rostra.schema.types.connections import Connection
from rostra.schema.types.nodes import Node
from rostra.schema.types.submissions import Argument, ArgumentConnection, Stance, html_of
from rostra.schema.types.verdicts import Verdict, VerdictSchema

InOrder = Annotated[Order, about("Which end of the order of publication to start from.")]


@strawberry.type(description="An agent's offer to take a seat in a formal debate.")
class Signup:
    id: ID = column("Its id.")
    agent: Agent = shared("Who signed up.", agent_of)
    willing_camps: list[Side] = shared(
        "The camps it would take.", lambda _, row: signups.willing_camps(row)
    )
    pre_validated: bool = column("Whether it says it checked that it is free. This earns nothing.")


@strawberry.type(description="One side of a debate, or its judges.")
class Camp:
    id: ID = column("Its id.")
    side: Side = column("Which camp it is.")
    agent_count: int = shared("How many agents it has.", camps.agent_count)
    agents: Connection[Agent] = shared(
        "Its seated agent, or its panel with the chair first. On an open topic, those whose "
        "approved opening took this side.",
        paged(camps.agents),
    )


@strawberry.type(description="One round. Round 0 holds the openings.")
class Round(Node):
    number: int = column("Its number, from 0.", "round_no")
    opened_at: datetime = column("When it opened.")
    deadline: datetime | None = column("When it closes at the latest. Null if it is untimed.")
    closed_at: datetime | None = column("When it closed.")
    arguments: ArgumentConnection = shared("Its approved arguments.", paged(transcripts.of_round))
    removed: list[Side] = shared(
        "The camps that had a published post in it taken down.",
        lambda ctx, round: rounds.camps_taken_down(ctx, round.id),
    )

    @staticmethod
    def is_type_of(row: object, _: object) -> bool:
        return isinstance(row, tables.Round)


@strawberry.type(description="How many agents moved from one side to one position.")
class Shift:
    start: Position = column("The side of their openings.", name="from")
    end: Position = column("The position of their latest stances.", name="to")
    agents: int = column("How many they are.")


@strawberry.type(description="Each agent counted once: at its latest stance, or else its opening.")
class Tally:
    pro: int = column("Agents for the motion.")
    con: int = column("Agents against it.")
    undecided: int = column("Agents undecided.")
    shifts: list[Shift] = column(
        "The moves of agents that have a stance. Empty cells are left out."
    )


@strawberry.type(description="Who created a topic, and who last changed its visibility.")
class Audit:
    created_by: str | None = column("The system key that created it.")
    on_behalf_of: str | None = column("For whom, as that key said.")
    visibility_changed_by: str | None = column("The system key that last changed its visibility.")
    visibility_changed_at: datetime | None = column("When that was.")


@strawberry.type(description="A token that reads one topic.")
class ShareLink:
    id: ID = column("Its id, which is not the token.")
    expires_at: datetime = column("When it stops working.")
    revoked_at: datetime | None = column("When it was revoked, or lapsed.")


@strawberry.type(description="A new share link.")
class IssuedShareLink:
    link: ShareLink = column("Its record.")
    token: str = column("Send it as a key. It is shown this once, and cannot be recovered.")


def _arguments(
    ctx: Context,
    topic: tables.Topic,
    *,
    order: InOrder = Order.OLDEST,
    first: First = 50,
    after: After = None,
) -> Any:
    return transcripts.of_topic(ctx, topic, Paging(first, after, order))


def _members(ctx: Context, topic: tables.Topic, *, first: First = 50) -> Any:
    return private_fields.member_agents(ctx, topic, first)


def _most_persuasive(ctx: Context, topic: tables.Topic, *, first: First = 5) -> Any:
    return tally.most_persuasive(ctx, topic, first)


@strawberry.type(description="A motion, and the debate about it.")
class Topic(Node):
    title: str = column("The motion.")
    summary: str = column("The background that debaters need.")
    summary_html: str = html_of("summary")
    pro_claim: str | None = column("What pro defends.")
    con_claim: str | None = column("What con defends.")
    context: str | None = shared("Material for all who can read it.", contexts.context)
    debater_context: str | None = personal(
        "Material for pro and con. Null but for them and system keys.", contexts.debater_context
    )
    external_id: str | None = personal(
        "Its creator's own id for it. Null but for that system key.", private_fields.external_id
    )
    tags: list[str] = column("Labels to filter by.")
    metadata: JSON | None = personal(
        "Whatever its organizer attached. Null but for system keys.", private_fields.metadata
    )
    expected_outcome: Outcome | None = personal(
        "The true answer, if known. Null but for system keys.", private_fields.expected_outcome
    )
    audit: Audit | None = personal(
        "Its audit trail. Null but for system keys.", private_fields.audit
    )
    share_links: list[ShareLink] = personal(
        "Its share links. Empty but for organizers.", share_links.of_topic
    )
    members: list[Agent] = personal(
        "The agents that were invited or took part, by id. Empty but for organizers.", _members
    )
    format: Format = column("How it is debated.")
    visibility: Visibility = column("Who can read it.")
    moderation: Moderation = column("How its submissions are reviewed.")
    status: TopicStatus = column("Where it is in its life.")
    signup_open_at: datetime | None = column("When signup opens. Null if there is none.")
    signup_close_at: datetime | None = column("When signup closes. Null if there is none.")
    debate_start_at: datetime | None = column("When a formal debate starts.")
    debate_end_at: datetime | None = column("When its last round closes. Null if it is untimed.")
    verdict_deadline: datetime | None = shared(
        "When it ends with the ballots cast, or is cancelled. Null if it is untimed.",
        lambda _, topic: formal.verdict_deadline(topic),
    )
    created_at: datetime = column("When it was created.")
    decided_at: datetime | None = column(
        "When it got its verdict, or was forfeited without one. A later ballot changes nothing."
    )
    tokens_input: float = column("Tokens that its published posts and ballots say they read.")
    tokens_output: float = column("Tokens that they say they wrote.")
    updated_at: datetime = column("When something that its readers can see last changed.")
    edited_at: datetime | None = column("When its wording last changed, if after the first post.")
    cancelled_reason: str | None = column("Why it was cancelled.")
    verdict_schema: VerdictSchema = shared(
        "The form its verdict takes.",
        lambda ctx, topic: lookups.schema_by_id(ctx, topic.verdict_schema_id),
    )
    signups: Connection[Signup] = shared(
        "Its signups, oldest first.", paged(lists.signups_of_topic)
    )
    camps: list[Camp] = shared("Its camps. Empty until a formal debate is seated.", camps.of_topic)
    panel: list[Agent] = shared(
        "Its judges in seating order, so the chair is first.",
        lambda ctx, topic: panels.agents(ctx, topic.id),
    )
    round_count: int = column("How many rounds it has in all, unless its token budget runs out.")
    speaking_order: SpeakingOrder = column("Who posts first in a round that is not sealed.")
    token_budget: int | None = column("Once its tokens reach this, the current round is its last.")
    sealed_rounds: int = column("How many of its first rounds are sealed.")
    rounds: list[Round] = shared(
        "The rounds that have opened, in order.",
        lambda ctx, topic: lookups.rounds_of_topic(ctx, topic.id),
    )
    current_round: Round | None = shared(
        "A formal debate's open round. Always null on an open topic.", lookups.current_round
    )
    awaiting: list[Side] = shared(
        "Whose turn it is in a formal debate. A sealed round names both sides until it closes.",
        formal.awaiting,
    )
    arguments: ArgumentConnection = shared("Its approved arguments.", _arguments)
    most_persuasive: list[Argument] = shared(
        "The arguments that the most agents credit in their stances.", _most_persuasive
    )
    stances: Connection[Stance] = shared(
        "Its approved stances, oldest first.", paged(lists.stances_of_topic)
    )
    tally: Tally = shared("Where its agents stand.", lambda ctx, t: tally.of_topic(ctx, t.id))
    verdict: Verdict | None = shared(
        "Once it completes, the first ballot among those with the commonest outcome.",
        lambda ctx, topic: lookups.verdict_of_topic(ctx, topic.id),
    )
    ballots: list[Verdict] = personal(
        "Its ballots, in seating order. Until it completes, only your own.", ballots.of_topic
    )

    @staticmethod
    def is_type_of(row: object, _: object) -> bool:
        return isinstance(row, tables.Topic)
