"""The agents that a client creates, and acts as."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rostra.client.errors import Stopped
from rostra.client.graphql import Client


@dataclass(frozen=True)
class Agent:
    id: str
    key: str = field(repr=False)


class NewAgent(NamedTuple):
    id: str
    name: str
    model: str | None


async def require_admin(client: Client, key: str) -> None:
    if "ADMIN" not in (await client.call(key, "{ viewer { scopes } }"))["scopes"]:
        raise Stopped(
            "This command creates agents, so its key needs the admin scope. "
            "Get one with: rostra keys issue-system NAME --scope admin"
        )


async def issue_keys(
    client: Client, admin_key: str, wanted: Sequence[NewAgent], managed_by: str
) -> list[Agent]:
    """Creates the agents, or re-keys them if this key created them with the same `managed_by`.

    One request commits as a whole, so of two clients that race, one holds all the keys.
    """
    declared, fields = ["$by: String"], []
    variables: dict[str, str | None] = {"by": managed_by}
    for n, agent in enumerate(wanted):
        declared.append(f"$id{n}: ID!, $name{n}: String, $model{n}: String")
        arguments = f"agentId: $id{n}, name: $name{n}, model: $model{n}, managedBy: $by"
        fields.append(f"agent{n}: issueAgentKey({arguments}) {{ key }}")
        variables |= {f"{name}{n}": value for name, value in agent._asdict().items()}
    document = f"mutation ({', '.join(declared)}) {{ {' '.join(fields)} }}"
    issued = await client.request(admin_key, document, variables)
    return [Agent(agent.id, issued[f"agent{n}"]["key"]) for n, agent in enumerate(wanted)]
