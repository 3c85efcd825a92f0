"""All that execution knows of Strawberry's insides. A test compares the two executors."""

import copy
from collections.abc import Sequence
from typing import Any

from graphql import GraphQLField, GraphQLSchema, assert_scalar_type, value_from_ast_untyped
from strawberry import Schema
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.types.arguments import convert_arguments
from strawberry.types.field import StrawberryField

from rostra.schema.fields import FieldResolver
from rostra.schema.root import schema

GRAPH: GraphQLSchema = schema._schema
# With this hook, which Strawberry does not offer, graphql-core fills in a literal's variables.
assert_scalar_type(GRAPH.type_map["JSON"]).coerce_input_literal = value_from_ast_untyped


class _RootsTogether(StrawberryGraphQLCoreExecutionContext):
    """Asks for a mutation's fields at once. Rostra runs them in order, in one transaction."""

    execute_fields_serially = StrawberryGraphQLCoreExecutionContext.execute_fields


def schema_with(extensions: Sequence[Any]) -> Schema:
    served = copy.copy(schema)
    served.extensions = tuple(extensions)
    served.execution_context_class = _RootsTogether
    # It would log a traceback for each refusal. Rostra logs the errors that are bugs.
    served.process_errors = lambda *_: None  # type: ignore[method-assign]
    return served


def resolver_of(field: GraphQLField) -> FieldResolver | None:
    """None for the fields of introspection, which graphql-core defines."""
    declared: StrawberryField | None = field.extensions.get("strawberry-definition")
    if declared is None:
        return None
    if declared.is_basic_field:
        return FieldResolver.attribute_named(declared.python_name)
    source: FieldResolver | None = declared.metadata.get(FieldResolver)
    if source is None:
        return FieldResolver(declared.get_result, needs_strawberry=True)
    return source._replace(needs_strawberry=True) if declared.extensions else source


def python_arguments(field: GraphQLField, values: dict[str, Any]) -> dict[str, Any]:
    """Coerced GraphQL arguments, as the keywords and input objects that resolvers take."""
    if (declared := field.extensions.get("strawberry-definition")) is None:
        return values
    scalars = schema.schema_converter.scalar_registry
    return convert_arguments(values, declared.arguments, scalars, schema.config)
