"""Plays a thread of entries as an open topic."""

from rostra.client.graphql import Json
from rostra.replay import ballots
from rostra.replay.player import Player

CREATE = "mutation ($input: OpenTopicInput!) { createOpenTopic(input: $input) { id } }"
INVITE = """
mutation ($id: ID!, $agents: [ID!]!) {
  inviteAgents(topicId: $id, agentIds: $agents) { id }
}
"""


class OpenPlayer(Player):
    async def seat(self) -> tuple[str, Json]:
        self.panel = ballots.panel_of(self.transcript, self.transcript.meta.judge, self.notes)
        if not (self.panel.chair or self.panel.ballots):
            return CREATE, {}
        if not self.panel.chair:
            self.notes.assumed("nobody is named as judge, so a stand-in is seated")
        return CREATE, {"judge": (await self.judge(self.panel.chair)).id}

    async def play(self) -> None:
        notes = self.notes
        sides: dict[str | None, str] = {}
        posted: dict[str | None, str] = {}
        opened: set[str] = set()
        for entry in self.transcript.entries or ():
            part, agent = f"entry {entry.id}", await self.agent(entry.speaker)
            side = entry.stance or ("CON" if sides.get(entry.reply_to) == "PRO" else "PRO")
            sides[entry.id] = side
            is_reply = entry.reply_to is not None and entry.speaker in opened
            if is_reply and entry.reply_to not in posted:
                notes.skipped("It replies to an entry that was not played.", part)
                continue
            if self.is_private and entry.speaker not in opened:
                await self.session.call(INVITE, id=self.topic["id"], agents=[agent.id])
            target = posted[entry.reply_to] if is_reply else None
            id = await self.post(
                agent, part, entry.rostra, content=entry.body, camp=side, replyToId=target
            )
            if id is None:
                continue
            if entry.stance is None:
                notes.assumed("no stance is given: PRO, or the opposite of what it answers", part)
            if entry.reply_to is not None and not is_reply:
                notes.assumed("a speaker's first post is a reply, so it is their opening", part)
            posted[entry.id] = id
            opened.add(entry.speaker)

        if self.panel.ballots:
            await self.cast(self.panel.ballots[0], await self.judge(self.panel.chair))
        else:
            await self.cancel_if_cancelled()
