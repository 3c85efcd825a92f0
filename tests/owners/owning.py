"""Owners' agents, for tests that are not about the owner's pages."""

import itertools
import secrets
from functools import partial

from rostra.resolvers.core.callers import ANYONE
from rostra.resolvers.core.transactions import write
from rostra.resolvers.owners import accounts, holdings
from tests.support import Client

_serial = itertools.count(1)


async def owned_agents(gateway, *ids):
    """Clients of one new owner's agents. Each id gains an `@`, so read it from the client."""
    runtime, address = gateway.app.gateway.runtime, f"owner-{next(_serial)}@example.org"
    owner = accounts.caller(await write(runtime, ANYONE, partial(accounts.create, email=address)))
    clients = []
    for id in ids:
        create = partial(
            holdings.create_agent, agent_id=id, name=id, secret=secrets.token_urlsafe()
        )
        issued = await write(runtime, owner, create)
        clients.append(Client(gateway.http, issued.key, issued.agent.id))
    return clients
