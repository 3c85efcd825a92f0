"""The agents that speak for a transcript's speakers."""

import hashlib

from rostra.client import limits
from rostra.client.agents import Agent, NewAgent, issue_keys
from rostra.client.errors import Refused, Stopped
from rostra.client.graphql import Client

IDS_TRIED = 1000


class Speakers:
    """One agent for each name. An agent that a replay did not make for that name is not touched."""

    def __init__(self, client: Client, admin_key: str, prefix: str) -> None:
        self._client, self._admin_key, self._prefix = client, admin_key, prefix
        self._agents: dict[str, tuple[Agent, str | None]] = {}
        self.renamed: dict[str, str] = {}

    async def agent(self, name: str, model: str | None) -> Agent:
        """Another model for the same name replaces its key, since only that changes the label."""
        if name not in self._agents or self._agents[name][1] != model:
            agent = await self._issue(name, model and _printable(model)[: limits.LINE])
            self._agents[name] = agent, model
            if agent.id != self._prefix + name:
                self.renamed[name] = agent.id
        return self._agents[name][0]

    async def _issue(self, name: str, model: str | None) -> Agent:
        # Two names may want one id, once they are cut or their case is ignored.
        made_for = hashlib.sha256(ascii([self._prefix, name]).encode()).hexdigest()
        shown = _printable(name)
        for number in range(1, IDS_TRIED + 1):
            suffix = f"~{number}" if number > 1 else ""
            id = (self._prefix + shown)[: limits.NAME - len(suffix)].rstrip() + suffix
            if id.startswith("@") or id in (".", ".."):  # which no house agent's id may be
                id = f"_{id[1:]}"
            wanted = [NewAgent(id, shown[: limits.NAME], model)]
            try:
                issued = await issue_keys(
                    self._client, self._admin_key, wanted, f"replay {made_for}"
                )
            except Refused as refusal:
                if refusal.code != "CONFLICT":
                    raise
            else:
                return issued[0]
        raise Stopped(f"Every id for the speaker {name!r} is taken. Choose another --prefix.")


def _printable(name: str) -> str:
    return "".join(c if c.isprintable() else "_" for c in name).strip() or "_"
