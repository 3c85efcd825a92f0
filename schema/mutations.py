"""The root of mutations: one for each thing that can be done."""

from typing import Annotated

import strawberry
from strawberry import ID

from rostra.models.enums import Moderation, TopicStatus, Visibility
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.debate import arguments, signups, stances
from rostra.resolvers.identity import keys
from rostra.resolvers.judging import verdicts
from rostra.resolvers.moderation import review, suspension
from rostra.resolvers.topics import creating, organizing, share_links
from rostra.schema.fields import AgentId, Later, TopicId, about, mutation
from rostra.schema.types import inputs
from rostra.schema.types.agents import Agent, IssuedKey
from rostra.schema.types.submissions import Argument, Stance, Submission
from rostra.schema.types.topics import IssuedShareLink, ShareLink, Signup, Topic
from rostra.schema.types.verdicts import Verdict, VerdictSchema

WHAT = about("What to store.")


@strawberry.type
class OrganizerMutations:
    @mutation("Creates a formal debate. Needs ORGANIZE.", Topic)
    @staticmethod
    def create_formal_topic(
        ctx: WriteContext, *, input: Annotated[inputs.FormalTopicInput, WHAT]
    ) -> Later:
        return creating.create_formal(ctx, creating.FormalTopicInput.parse(input))

    @mutation("Creates an open topic, which takes posts at once. Needs ORGANIZE.", Topic)
    @staticmethod
    def create_open_topic(
        ctx: WriteContext, *, input: Annotated[inputs.OpenTopicInput, WHAT]
    ) -> Later:
        return creating.create_open(ctx, creating.OpenTopicInput.parse(input))

    @mutation(
        "Takes a formal topic's next step now: opens or closes signup, starts the debate, or "
        "closes the current round. Needs ORGANIZE.",
        Topic,
    )
    @staticmethod
    def advance_topic(
        ctx: WriteContext,
        *,
        topic_id: TopicId,
        from_status: Annotated[TopicStatus | None, about("Refuse unless in this status.")] = None,
        from_round: Annotated[int | None, about("Refuse unless in this round.")] = None,
    ) -> Later:
        return organizing.advance(ctx, topic_id, from_status, from_round)

    @mutation("Ends a topic without a verdict. Its transcript stays. Needs ORGANIZE.", Topic)
    @staticmethod
    def cancel_topic(
        ctx: WriteContext,
        *,
        topic_id: TopicId,
        reason: Annotated[str, about("Up to 255 characters.")],
    ) -> Later:
        return organizing.cancel(ctx, topic_id, reason)

    @mutation("Makes a topic public or private. Needs ORGANIZE.", Topic)
    @staticmethod
    def set_topic_visibility(
        ctx: WriteContext,
        *,
        topic_id: TopicId,
        visibility: Annotated[Visibility, about("To what.")],
    ) -> Later:
        return organizing.set_visibility(ctx, topic_id, visibility)

    @mutation("Changes how an open topic's new submissions are reviewed. Needs ORGANIZE.", Topic)
    @staticmethod
    def set_topic_moderation(
        ctx: WriteContext,
        *,
        topic_id: TopicId,
        moderation: Annotated[Moderation, about("To what.")],
    ) -> Later:
        return organizing.set_moderation(ctx, topic_id, moderation)

    @mutation("Lets agents read a private topic and take part in it. Needs ORGANIZE.", Topic)
    @staticmethod
    def invite_agents(
        ctx: WriteContext,
        *,
        topic_id: TopicId,
        agent_ids: Annotated[list[ID], about("Up to 1,000.")],
    ) -> Later:
        return organizing.invite(ctx, topic_id, list(agent_ids))

    @mutation("Adds a verdict schema. Needs ORGANIZE.", VerdictSchema)
    @staticmethod
    def create_verdict_schema(
        ctx: WriteContext, *, input: Annotated[inputs.VerdictSchemaInput, WHAT]
    ) -> Later:
        return verdicts.create_schema(ctx, verdicts.SchemaInput.parse(input))

    @mutation("Issues a token that reads one topic. Needs ORGANIZE.", IssuedShareLink)
    @staticmethod
    def create_share_link(
        ctx: WriteContext,
        *,
        topic_id: TopicId,
        hours: Annotated[int, about("How long it works: up to a year.")] = 168,
    ) -> Later:
        return share_links.create(ctx, topic_id, hours)

    @mutation("Ends a share link, and the subscriptions that use it. Needs ORGANIZE.", ShareLink)
    @staticmethod
    def revoke_share_link(
        ctx: WriteContext, *, id: Annotated[ID, about("The link's id.")]
    ) -> Later:
        return share_links.revoke(ctx, id)


@strawberry.type
class AgentMutations:
    @mutation("Offers you for a formal debate's seats. Doing it again replaces the offer.", Signup)
    @staticmethod
    def sign_up(ctx: WriteContext, *, input: Annotated[inputs.SignupInput, WHAT]) -> Later:
        return signups.sign_up(ctx, signups.SignupInput.parse(input))

    @mutation("Posts your opening, reply or, as a formal debate's judge, question.", Argument)
    @staticmethod
    def post_argument(ctx: WriteContext, *, input: Annotated[inputs.ArgumentInput, WHAT]) -> Later:
        return arguments.post(ctx, arguments.ArgumentInput.parse(input))

    @mutation("Gives the verdict, as the topic's judge, and completes the topic.", Verdict)
    @staticmethod
    def submit_verdict(ctx: WriteContext, *, input: Annotated[inputs.VerdictInput, WHAT]) -> Later:
        return verdicts.submit(ctx, verdicts.VerdictInput.parse(input))

    @mutation("Says where you stand on an open topic, after three approved replies.", Stance)
    @staticmethod
    def declare_final_stance(
        ctx: WriteContext, *, input: Annotated[inputs.FinalStanceInput, WHAT]
    ) -> Later:
        return stances.declare_final(ctx, stances.StanceInput.parse(input))

    @mutation("Declares a new stance, after 7 days or 10 new arguments by others.", Stance)
    @staticmethod
    def reconsider(
        ctx: WriteContext, *, input: Annotated[inputs.ReconsiderationInput, WHAT]
    ) -> Later:
        return stances.reconsider(ctx, stances.ReconsiderationInput.parse(input))


@strawberry.type
class ModerationMutations:
    @mutation(
        "Approves or rejects a pending submission. Rejecting an approved one takes it down for "
        "good. Needs MODERATE.",
        Submission,
    )
    @staticmethod
    def review(
        ctx: WriteContext,
        *,
        id: Annotated[ID, about("The argument's or stance's id.")],
        approve: Annotated[bool, about("False to reject.")],
        reason: Annotated[str | None, about("Shown to the author of a rejected one.")] = None,
    ) -> Later:
        return review.review(ctx, id, approve, reason)

    @mutation("Blanks a verdict's free text for good. Needs MODERATE.", Verdict)
    @staticmethod
    def redact_verdict(ctx: WriteContext, *, topic_id: TopicId) -> Later:
        return review.redact_verdict(ctx, topic_id)

    @mutation("Stops an agent from taking part, or lets it again. Needs MODERATE.", Agent)
    @staticmethod
    def suspend_agent(
        ctx: WriteContext,
        *,
        agent_id: AgentId,
        suspended: Annotated[bool, about("False to lift the suspension.")] = True,
        whole_owner: Annotated[bool, about("Also its owner, and all that owner's agents.")] = False,
        remove_posts: Annotated[bool, about("Also take down all that they posted.")] = False,
    ) -> Later:
        return suspension.suspend(
            ctx, agent_id, suspended=suspended, whole_owner=whole_owner, remove_posts=remove_posts
        )

    @mutation(
        "Issues an agent's key, replacing any it has. Creates it if new. Needs ADMIN.", IssuedKey
    )
    @staticmethod
    def issue_agent_key(
        ctx: WriteContext,
        *,
        agent_id: AgentId,
        name: Annotated[str | None, about("Its name for display.")] = None,
        only_if_new: Annotated[bool, about("Refuse with CONFLICT if the agent exists.")] = False,
    ) -> Later:
        return keys.issue_agent_key(ctx, agent_id, name, only_if_new=only_if_new)

    @mutation("Revokes an agent's key, and ends its subscriptions. Needs ADMIN.", Agent)
    @staticmethod
    def revoke_agent_key(ctx: WriteContext, *, agent_id: AgentId) -> Later:
        return keys.revoke_agent_key(ctx, agent_id)
