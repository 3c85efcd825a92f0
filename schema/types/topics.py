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
    TopicStatus,
    Visibility,
)
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import Paging
from rostra.resolvers.debate import signups, tally
from rostra.resolvers.topics import camps, lists, organizing, rounds, share_links
from rostra.schema.fields import After, First, about, column, paged, personal, shared
from rostra.schema.types.agents import Agent, agent_of
from rostra.schema.types.connections import Connection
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


@strawberry.type(description="One side of a debate, or its judge.")
class Camp:
    id: ID = column("Its id.")
    side: Side = column("Which camp it is.")
    agent_count: int = shared("How many agents it has.", camps.agent_count)
    agents: Connection[Agent] = shared(
        "Its seated agent or, on an open topic, those whose approved opening took this side.",
        paged(camps.agents),
    )


@strawberry.type(description="One round. Round 0 holds the openings.")
class Round:
    id: ID = column("Its id.")
    number: int = column("Its number, from 0.", "round_no")
    opened_at: datetime = column("When it opened.")
    deadline: datetime | None = column("When it closes at the latest. Null if it is untimed.")
    closed_at: datetime | None = column("When it closed.")
    arguments: ArgumentConnection = shared(
        "Its approved arguments.", paged(lists.arguments_of_round)
    )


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
    return lists.arguments_of_topic(ctx, topic, Paging(first, after, order))


def _most_persuasive(ctx: Context, topic: tables.Topic, *, first: First = 5) -> Any:
    return tally.most_persuasive(ctx, topic, first)


@strawberry.type(description="A motion, and the debate about it.")
class Topic:
    id: ID = column("Its id.")
    title: str = column("The motion.")
    summary: str = column("The background that debaters need.")
    summary_html: str = html_of("summary")
    pro_claim: str | None = column("What pro defends.")
    con_claim: str | None = column("What con defends.")
    tags: list[str] = column("Labels to filter by.")
    metadata: JSON | None = personal(
        "Whatever its organizer attached. Null but for system keys.", organizing.metadata
    )
    expected_outcome: Outcome | None = personal(
        "The true answer, if known. Null but for system keys.", organizing.expected_outcome
    )
    audit: Audit | None = personal("Its audit trail. Null but for system keys.", organizing.audit)
    share_links: list[ShareLink] = personal(
        "Its share links. Empty but for organizers.", share_links.of_topic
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
        "When it is cancelled for want of a verdict. Null if it is untimed.",
        lambda _, topic: rounds.verdict_deadline(topic),
    )
    created_at: datetime = column("When it was created.")
    cancelled_reason: str | None = column("Why it was cancelled.")
    verdict_schema: VerdictSchema = shared(
        "The form its verdict takes.",
        lambda ctx, topic: lookups.schema_by_id(ctx, topic.verdict_schema_id),
    )
    signups: Connection[Signup] = shared(
        "Its signups, oldest first.", paged(lists.signups_of_topic)
    )
    camps: list[Camp] = shared("Its camps. Empty until a formal debate is seated.", camps.of_topic)
    round_count: int = column("How many rounds it has in all.")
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
        lambda ctx, topic: rounds.awaiting(ctx, topic),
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
        "Its verdict, once given.", lambda ctx, topic: lookups.verdict_of_topic(ctx, topic.id)
    )
