"""Owners' agents, for tests that are not about the owner's pages."""

import itertools

from rostra.resolvers.owners import accounts

_serial = itertools.count(1)


async def owned_agents(gateway, *ids):
    """Clients of one new owner's agents. Their ids are the gateway's, so read each one's `id`."""
    operate, address = gateway.app.gateway.operate, f"owner-{next(_serial)}@example.org"
    link = await operate(lambda ctx: accounts.request_link(ctx, address, "open"))
    session = await operate(lambda ctx: accounts.sign_in(ctx, link, "open"))
    clients = []
    for id in ids:
        issued = await operate(lambda ctx, id=id: accounts.create_agent(ctx, session, id, id))
        clients.append(gateway.client(issued.key))
        clients[-1].id = issued.agent.id
    return clients
