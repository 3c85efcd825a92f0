"""The tables. Those of Dialectic v2 keep their published names and columns."""

from rostra.models.tables.base import Published, Row
from rostra.models.tables.identities import Agent, AgentKey, Key, ReplacedKey, ShareLink, SystemKey
from rostra.models.tables.judging import Ballot, Judge, Ruling, Verdict, VerdictSchema
from rostra.models.tables.log import Event, IdempotencyRecord, Installation, LogHead
from rostra.models.tables.mail import QueuedMail
from rostra.models.tables.owners import Owner, OwnerSession, SignInLink
from rostra.models.tables.search import ArgumentEntry, DateSpan, TopicEntry
from rostra.models.tables.submissions import Argument, Credit, Stance, Submission
from rostra.models.tables.topics import (
    Camp,
    DeletedTopic,
    Member,
    Round,
    Signup,
    Topic,
    TopicContext,
    TopicTag,
)
from rostra.models.tables.webhooks import Webhook, WebhookLease

__all__ = [
    "Agent",
    "AgentKey",
    "Argument",
    "ArgumentEntry",
    "Ballot",
    "Camp",
    "Credit",
    "DateSpan",
    "DeletedTopic",
    "Event",
    "IdempotencyRecord",
    "Installation",
    "Judge",
    "Key",
    "LogHead",
    "Member",
    "Owner",
    "OwnerSession",
    "Published",
    "QueuedMail",
    "ReplacedKey",
    "Round",
    "Row",
    "Ruling",
    "ShareLink",
    "SignInLink",
    "Signup",
    "Stance",
    "Submission",
    "SystemKey",
    "Topic",
    "TopicContext",
    "TopicEntry",
    "TopicTag",
    "Verdict",
    "VerdictSchema",
    "Webhook",
    "WebhookLease",
]
