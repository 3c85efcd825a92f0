"""The GraphQL schema, as a client sees it."""

import graphql
import pytest

from tests.support import ROOT, rostra, shared

SDL = ROOT / "docs/schema.graphql"


@pytest.fixture(scope="module")
def schema():
    return graphql.build_schema(SDL.read_text())


async def test_the_committed_sdl_is_current(sqlite_gateway, schema):
    printed = await rostra("schema")
    assert printed.stdout == SDL.read_text(), "run: rostra schema > docs/schema.graphql"
    served = await sqlite_gateway.anyone.graphql(graphql.get_introspection_query())
    assert graphql.find_breaking_changes(schema, graphql.build_client_schema(served)) == []


def test_every_operation_of_the_contract_is_valid_here(schema):
    contract = graphql.build_schema(shared("contract/schema.graphql").read_text())
    assert graphql.find_breaking_changes(contract, schema) == []
    changed_defaults = [
        change.description
        for change in graphql.find_dangerous_changes(contract, schema)
        if "DEFAULT" in change.type.name
    ]
    assert changed_defaults == []
    for name, promised in contract.type_map.items():
        for field_name, field in getattr(promised, "fields", {}).items():
            ours = schema.type_map[name].fields[field_name]
            assert str(ours.type) == str(field.type), f"{name}.{field_name}"


def test_every_type_and_field_is_described(schema):
    undescribed = []
    for name, kind in schema.type_map.items():
        if not name.startswith("__"):
            fields = {f"{name}.{key}": field for key, field in getattr(kind, "fields", {}).items()}
            undescribed += [
                key for key, it in ({name: kind} | fields).items() if not it.description
            ]
    assert undescribed == []
