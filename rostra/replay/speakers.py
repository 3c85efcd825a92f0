"""The agents that speak for a transcript's speakers."""

from dataclasses import dataclass

from rostra.replay.client import Client, Refused, Stopped

ID_LENGTH = 64
MOST_TAKES = 1000

CREATE_AGENT = """
mutation ($id: ID!, $name: String) {
  issueAgentKey(agentId: $id, name: $name, onlyIfNew: true) { key }
}
"""


@dataclass(frozen=True)
class Actor:
    id: str
    key: str


class Cast:
    """Creates one new agent for each speaker. An agent that exists is never touched."""

    def __init__(self, client: Client, admin_key: str, prefix: str) -> None:
        self._client = client
        self._admin_key = admin_key
        self._prefix = prefix
        self._actors: dict[str, Actor] = {}
        self.renamed: dict[str, str] = {}

    def __getitem__(self, speaker: str) -> Actor:
        if speaker not in self._actors:
            actor = self._actors[speaker] = self._create(speaker)
            if actor.id != self._prefix + speaker:
                self.renamed[speaker] = actor.id
        return self._actors[speaker]

    def _create(self, speaker: str) -> Actor:
        name = "".join(c if c.isprintable() else "_" for c in speaker).strip() or "_"
        for take in range(1, MOST_TAKES + 1):
            suffix = f"~{take}" if take > 1 else ""
            id = (self._prefix + name)[: ID_LENGTH - len(suffix)].rstrip() + suffix
            try:
                issued = self._client.call(
                    self._admin_key, CREATE_AGENT, id=id, name=name[:ID_LENGTH]
                )
            except Refused as refusal:
                if refusal.code != "CONFLICT":
                    raise
            else:
                return Actor(id, issued["key"])
        raise Stopped(f"Every id for the speaker {name!r} is taken. Choose another --prefix.")
