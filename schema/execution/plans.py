"""An operation's selections, resolved against the schema once and not for every object."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, NamedTuple

from graphql import (
    ArgumentNode,
    DirectiveNode,
    FieldNode,
    FragmentDefinitionNode,
    GraphQLIncludeDirective,
    GraphQLObjectType,
    GraphQLSkipDirective,
    InlineFragmentNode,
    ListValueNode,
    NamedTypeNode,
    Node,
    ObjectFieldNode,
    ObjectValueNode,
    SelectionSetNode,
    VariableNode,
    get_argument_values,
    get_directive_values,
    get_named_type,
    get_nullable_type,
    is_abstract_type,
    is_enum_type,
    is_leaf_type,
    is_list_type,
    is_scalar_type,
)
from graphql.execution import VariableValues

from rostra.resolvers.core.paging import MAX_PAGE
from rostra.schema.execution.internals import GRAPH, python_arguments, resolver_of
from rostra.schema.fields import FieldResolver, Resolver

_ENCODED_AS_THEY_ARE = ("ID", "String", "Boolean", "JSON", "DateTime")  # by `Result.encoded`
_getter = cache(attrgetter)
_NEED_NO_ITEMS = {"totalCount", "asOf", "__typename"}


def variables_in(nodes: Iterable[Node]) -> set[str]:
    """The variables that some directives, arguments or values use."""
    names = set()
    for node in nodes:
        match node:
            case VariableNode():
                names.add(node.name.value)
            case DirectiveNode(arguments=parts) | ListValueNode(values=parts):
                names |= variables_in(parts or ())
            case ObjectValueNode(fields=members):
                names |= variables_in(members or ())
            case ArgumentNode(value=value) | ObjectFieldNode(value=value):
                names |= variables_in([value])
    return names


class Shape(NamedTuple):
    """A GraphQL type, taken apart."""

    required: bool
    kind: Any
    items: "Shape | None"  # if it is a list
    is_leaf: bool
    serialize: Callable[[Any], Any] | None  # None for a leaf that goes out as it is

    @classmethod
    @cache
    def of(cls, declared: Any) -> "Shape":
        kind: Any = get_nullable_type(declared)
        serialize = None
        if is_enum_type(kind):
            serialize = {value.value: name for name, value in kind.values.items()}.__getitem__
        elif is_scalar_type(kind) and kind.name not in _ENCODED_AS_THEY_ARE:
            serialize = kind.coerce_output_value
        items = cls.of(kind.of_type) if is_list_type(kind) else None
        return cls(kind is not declared, kind, items, is_leaf_type(kind), serialize)


class Field:
    """One key of the response, on one type."""

    def __init__(
        self, planner: "Planner", parent: GraphQLObjectType, key: str, nodes: list[FieldNode]
    ) -> None:
        self.key = key
        self.nodes = nodes
        self.name = nodes[0].name.value
        definition = GRAPH.get_field(parent, self.name)
        assert definition, "validation admitted an unknown field"
        self.definition = definition
        self.shape = Shape.of(definition.type)
        self.resolver = resolver_of(definition) or _introspection(definition.resolve, parent)
        self.read: Callable[[Any], Any] | None = None
        if self.resolver.attribute:
            self.read = _getter(self.resolver.attribute)
        self._planner = planner
        self._is_constant = not variables_in(nodes[0].arguments or ())
        self._arguments: dict[str, Any] | None = None
        self._subfields: dict[GraphQLObjectType, list[Field]] = {}

    def arguments(self, variables: VariableValues) -> dict[str, Any]:
        if self._arguments is not None:
            return self._arguments
        values = get_argument_values(self.definition, self.nodes[0], variables)
        arguments = python_arguments(self.definition, values)
        if self._only_counts and 0 < arguments["first"] <= MAX_PAGE:
            arguments["first"] = 0
        if self._is_constant:
            self._arguments = arguments
        return arguments

    def subfields(self, on: GraphQLObjectType) -> list["Field"]:
        if on not in self._subfields:
            selections = [node.selection_set for node in self.nodes if node.selection_set]
            self._subfields[on] = self._planner.fields(on, selections)
        return self._subfields[on]

    @cached_property
    def attributes(self) -> frozenset[str]:
        """Those that it and the fields below it give as they are."""
        return frozenset(filter(None, (field.resolver.attribute for field in self._tree)))

    @cached_property
    def resolvers(self) -> frozenset[Resolver]:
        return frozenset(field.resolver.resolve for field in self._tree)

    @property
    def with_arguments(self) -> list["Field"]:
        return [field for field in self._tree if field.definition.args]

    @cached_property
    def has_figures(self) -> bool:
        return any(field.resolver.cost for field in self._tree)

    @property
    def lists_agents(self) -> bool:
        return bool(get_named_type(self.definition.type).name == "AgentConnection")

    @property
    def _tree(self) -> list["Field"]:
        """It, and every field below it on any type."""
        return [self, *self._below]

    @cached_property
    def _below(self) -> list["Field"]:
        """Without itself, since a cycle would leave an evicted plan to a full collection."""
        kind: Any = get_named_type(self.definition.type)
        if is_leaf_type(kind):
            return []
        kinds = GRAPH.get_possible_types(kind) if is_abstract_type(kind) else [kind]
        return [field for on in kinds for part in self.subfields(on) for field in part._tree]

    @cached_property
    def _only_counts(self) -> bool:
        kind = self.shape.kind
        if "first" not in self.definition.args or "nodes" not in getattr(kind, "fields", ()):
            return False
        return all(field.name in _NEED_NO_ITEMS for field in self.subfields(kind))


class Planner:
    """The specification's CollectFields, for one setting of the `@skip` and `@include` flags."""

    def __init__(
        self, fragments: Mapping[str, FragmentDefinitionNode], variables: VariableValues
    ) -> None:
        self._fragments = fragments
        self._variables = variables

    def fields(self, on: GraphQLObjectType, selections: Sequence[SelectionSetNode]) -> list[Field]:
        grouped: dict[str, list[FieldNode]] = {}
        spread: set[str] = set()
        for selection_set in selections:
            self._collect(on, selection_set, grouped, spread)
        return [Field(self, on, key, nodes) for key, nodes in grouped.items()]

    def _collect(
        self,
        on: GraphQLObjectType,
        selection_set: SelectionSetNode,
        grouped: dict[str, list[FieldNode]],
        spread: set[str],
    ) -> None:
        node: Any
        for node in filter(self._is_included, selection_set.selections):
            if isinstance(node, FieldNode):
                grouped.setdefault((node.alias or node.name).value, []).append(node)
                continue
            if not isinstance(node, InlineFragmentNode):
                if node.name.value in spread:
                    continue
                spread.add(node.name.value)
                node = self._fragments[node.name.value]
            if _applies(node.type_condition, on):
                self._collect(on, node.selection_set, grouped, spread)

    def _is_included(self, node: Any) -> bool:
        skip = get_directive_values(GraphQLSkipDirective, node, self._variables)
        include = get_directive_values(GraphQLIncludeDirective, node, self._variables)
        return not (skip and skip["if"]) and not (include and not include["if"])


def _applies(condition: NamedTypeNode | None, on: GraphQLObjectType) -> bool:
    wanted: Any = GRAPH.get_type(condition.name.value) if condition else on
    return wanted is on or (is_abstract_type(wanted) and GRAPH.is_sub_type(wanted, on))


def _introspection(resolve: Any, parent: GraphQLObjectType) -> FieldResolver:
    info = SimpleNamespace(schema=GRAPH, parent_type=parent)
    return FieldResolver(lambda _, source, **arguments: resolve(source, info, **arguments))
