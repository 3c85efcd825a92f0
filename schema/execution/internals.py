"""All that execution knows of Strawberry's insides. A test compares the two executors."""

from typing import Any

from graphql import GraphQLField, GraphQLSchema, assert_scalar_type, value_from_ast_untyped
from strawberry.types.arguments import convert_arguments
from strawberry.types.field import StrawberryField

from rostra.schema.fields import FieldResolver
from rostra.schema.root import schema

GRAPH: GraphQLSchema = schema._schema
# With this hook, which Strawberry does not offer, graphql-core fills in a literal's variables.
assert_scalar_type(GRAPH.type_map["JSON"]).coerce_input_literal = value_from_ast_untyped


def resolver_of(field: GraphQLField) -> FieldResolver | None:
    """None for the fields of introspection, which graphql-core defines."""
    declared: StrawberryField | None = field.extensions.get("strawberry-definition")
    if declared is None:
        return None
    if declared.is_basic_field:
        return FieldResolver.attribute_named(declared.python_name)
    source: FieldResolver = declared.metadata[FieldResolver]
    return source


def python_arguments(field: GraphQLField, values: dict[str, Any]) -> dict[str, Any]:
    """Coerced GraphQL arguments, as the keywords and input objects that resolvers take."""
    if (declared := field.extensions.get("strawberry-definition")) is None:
        return values
    scalars = schema.schema_converter.scalar_registry
    return convert_arguments(values, declared.arguments, scalars, schema.config)
