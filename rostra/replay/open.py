"""Plays a thread of entries as an open topic."""

from rostra.replay.steps import Stage
from rostra.replay.transcripts import Entry, Transcript

CREATE = "mutation ($input: OpenTopicInput!) { createOpenTopic(input: $input) { id } }"
INVITE = """
mutation ($id: ID!, $agents: [ID!]!) {
  inviteAgents(topicId: $id, agentIds: $agents) { id }
}
"""


def play(stage: Stage, transcript: Transcript, entries: list[Entry]) -> str:
    account = stage.account
    judge = stage.cast[transcript.meta.judge] if transcript.meta.judge else None
    topic_id = stage.create_topic(CREATE, transcript, judge=judge.id if judge else None)

    sides: dict[str | None, str] = {}
    posted: dict[str | None, str] = {}
    opened: set[str] = set()
    for entry in entries:
        part, actor = f"entry {entry.id}", stage.cast[entry.speaker]
        side = entry.stance or ("CON" if sides.get(entry.reply_to) == "PRO" else "PRO")
        sides[entry.id] = side
        is_reply = entry.reply_to is not None and entry.speaker in opened
        if is_reply and entry.reply_to not in posted:
            account.skipped("It replies to an entry that was not played.", part)
            continue
        if stage.is_private(transcript) and entry.speaker not in opened:
            stage.organize(INVITE, id=topic_id, agents=[actor.id])
        argument = stage.post(
            actor,
            part,
            topicId=topic_id,
            content=entry.body,
            camp=side,
            replyToId=posted[entry.reply_to] if is_reply else None,
            sources=entry.rostra.sources,
        )
        if argument is None:
            continue
        if entry.stance is None:
            account.assumed("no stance is given: PRO, or the opposite of what it answers", part)
        if entry.reply_to is not None and not is_reply:
            account.assumed("a speaker's first post is a reply, so it is their opening", part)
        posted[entry.id] = argument["id"]
        opened.add(entry.speaker)

    if transcript.verdict is not None and judge is None:
        account.skipped("An open topic's verdict needs a judge, in meta.judge.", "verdict")
    stage.finish(topic_id, transcript, judge)
    return topic_id
