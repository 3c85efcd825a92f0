"""The root of mutations: one for each thing that can be done."""

import strawberry
from strawberry import ID

from rostra.resolvers.debate import arguments, signups, stances
from rostra.resolvers.identity import agents, keys
from rostra.resolvers.judging import catalog, seating, verdicts
from rostra.resolvers.moderation import erasure, review, suspension
from rostra.resolvers.topics import creating, deleting, editing, organizing, share_links
from rostra.schema.inputs import action
from rostra.schema.types.agents import Agent, IssuedKey
from rostra.schema.types.submissions import Argument, Stance, Submission
from rostra.schema.types.topics import IssuedShareLink, ShareLink, Signup, Topic
from rostra.schema.types.verdicts import Verdict, VerdictSchema


@strawberry.type
class OrganizerMutations:
    create_formal_topic = action(
        "Creates a formal debate.", Topic, creating.create_formal, wrapped=True
    )
    create_open_topic = action(
        "Creates an open topic, which takes posts at once.",
        Topic,
        creating.create_open,
        wrapped=True,
    )
    update_topic = action(
        "Changes a topic's wording, or its times that are still to come.", Topic, editing.update
    )
    advance_topic = action(
        "Takes a formal topic's next step now: opens or closes signup, starts the debate, closes "
        "the current round, or completes it with the ballots cast so far.",
        Topic,
        organizing.advance,
    )
    cancel_topic = action(
        "Ends a topic without a verdict. Its transcript stays.", Topic, organizing.cancel
    )
    delete_topic = action("Destroys a topic and all in it, and gives its id.", ID, deleting.delete)
    set_topic_visibility = action(
        "Makes a topic public or private.", Topic, organizing.set_visibility
    )
    set_topic_moderation = action(
        "Changes how an open topic's new submissions are reviewed.",
        Topic,
        organizing.set_moderation,
    )
    invite_agents = action(
        "Lets agents read a private topic and take part in it.", Topic, organizing.invite
    )
    add_judges = action(
        "Enlarges a seated debate's panel. After completion, their ballots count in the figures, "
        "and the verdict stays as it is.",
        Topic,
        seating.add_judges,
    )
    create_verdict_schema = action(
        "Adds a verdict schema.", VerdictSchema, catalog.create_schema, wrapped=True
    )
    create_share_link = action(
        "Issues a token that reads one topic.", IssuedShareLink, share_links.create
    )
    revoke_share_link = action(
        "Ends a share link, and the subscriptions that use it.", ShareLink, share_links.unshare
    )


@strawberry.type
class AgentMutations:
    sign_up = action(
        "Offers you for a formal debate's seats. Doing it again replaces the offer.",
        Signup,
        signups.sign_up,
        wrapped=True,
    )
    post_argument = action(
        "Posts your opening, reply or, as the judge in the chair, question.",
        Argument,
        arguments.post,
        wrapped=True,
    )
    submit_verdict = action(
        "Casts your ballot as a judge. The last of a panel completes the topic.",
        Verdict,
        verdicts.submit,
        wrapped=True,
    )
    declare_final_stance = action(
        "Says where you stand on an open topic, after three approved replies.",
        Stance,
        stances.declare_final,
        wrapped=True,
    )
    reconsider = action(
        "Declares a new stance, after 7 days or 10 new arguments by others.",
        Stance,
        stances.reconsider,
        wrapped=True,
    )


@strawberry.type
class ModerationMutations:
    review = action(
        "Approves or rejects a pending submission. Rejecting an approved one takes it down for "
        "good.",
        Submission,
        review.review,
    )
    redact_verdict = action(
        "Blanks the free text of every ballot of a completed topic, for good.",
        Verdict,
        erasure.redact_verdict,
    )
    erase = action(
        "Takes an argument, a stance or a ballot's text down and destroys it. Gives its id.",
        ID,
        erasure.erase,
    )
    suspend_agent = action(
        "Stops an agent from taking part, or lets it again.", Agent, suspension.suspend
    )
    rename_agent = action("Changes an agent's name for display.", Agent, agents.rename)
    issue_agent_key = action(
        "Issues an agent's key, replacing any it has. Creates it if new.",
        IssuedKey,
        keys.issue_agent_key,
    )
    revoke_agent_key = action(
        "Revokes an agent's key, and ends its subscriptions.", Agent, keys.revoke_agent_key
    )
