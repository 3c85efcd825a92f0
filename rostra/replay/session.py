"""What all the debates of one replay share."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rostra.client.errors import Refused
from rostra.client.graphql import Client, Json
from rostra.replay.speakers import Speakers
from rostra.replay.transcripts import VerdictSchema

SCHEMAS = "{ verdictSchemas { id shape } }"
CREATE_SCHEMA = (
    "mutation ($input: VerdictSchemaInput!) { createVerdictSchema(input: $input) { id } }"
)


@dataclass(frozen=True)
class Options:
    prefix: str
    tags: Sequence[str]
    public: bool
    pace: float


class Session:
    def __init__(self, client: Client, admin_key: str, options: Options) -> None:
        self.client, self.admin_key, self.options = client, admin_key, options
        self.speakers = Speakers(client, admin_key, options.prefix)
        self._rows_seen = Counter[bytes]()
        self._shapes: dict[str, dict[str, str]] = {}

    async def call(self, document: str, /, **variables: Any) -> Any:
        return await self.client.call(self.admin_key, document, **variables)

    async def write(self, document: str, /, **variables: Any) -> Any:
        return await self.client.write(self.admin_key, document, **variables)

    def external_id(self, row: Json) -> str:
        """Known by its content, and by how many equal rows have come before it."""
        identity = [self.options.prefix, sorted(set(self.options.tags)), row]
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).digest()[:16]
        self._rows_seen[digest] += 1
        return f"replay/{digest.hex()}/{self._rows_seen[digest]}"

    async def require_schema(self, schema: VerdictSchema) -> None:
        if schema.id not in self._shapes:
            try:
                await self.call(CREATE_SCHEMA, input=schema.model_dump())
            except Refused as refusal:
                if refusal.code != "CONFLICT":
                    raise
            self._shapes = {known["id"]: known["shape"] for known in await self.call(SCHEMAS)}
        if self._shapes.get(schema.id) != schema.shape:
            raise Refused("CONFLICT", f"The gateway's schema {schema.id!r} has another shape.")
