"""The behavioural suite's vocabulary, through MCP's tools."""

import json

from pydantic.alias_generators import to_snake

from tests.mcp.calling import call
from tests.support.apis import GraphQL, _flat

TOOLS = {
    "signUp": ("sign_up", None, {}),
    "postArgument": ("post_argument", "Argument", {}),
    "declareFinalStance": ("declare_stance", "Stance", {}),
    "reconsider": ("declare_stance", "Stance", {"reconsider": True}),
    "submitVerdict": ("submit_verdict", "Verdict", {}),
}


class Mcp(GraphQL):
    """Writes with each action's own tool, and reads with the `graphql` tool."""

    def field(self, name):
        return to_snake(super().field(name))

    async def me(self, caller):
        return await super().me(Querying(caller))

    async def topics(self, caller, **page):
        return await super().topics(Querying(caller), **page)

    async def participation(self, caller, topic):
        return await super().participation(Querying(caller), topic)

    async def _in_topic(self, caller, topic, selection):
        return await super()._in_topic(Querying(caller), topic, selection)

    async def _write(self, caller, topic, mutation, input_type, body, selection):
        tool, node_type, more = TOOLS[mutation]
        arguments = {self.field(name): value for name, value in body.items()}
        written = await call(caller, tool, topic_id=topic, **arguments, **more)
        if node_type is None:
            offer = {"willingCamps": written["willing_camps"]}
            return {"agentId": caller.id, "preValidated": written["pre_validated"]} | offer
        query = f"query ($id: ID!) {{ node(id: $id) {{ ... on {node_type} {{ {selection} }} }} }}"
        return _flat(await Querying(caller).one(query, id=written["id"]))


class Querying:
    def __init__(self, caller):
        self.caller, self.id = caller, caller.id

    async def one(self, query, /, **variables):
        answer = await call(self.caller, "graphql", query=query, variables=json.dumps(variables))
        (value,) = answer["data"].values()
        return value
