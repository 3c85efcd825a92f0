"""How big a query may be. It is measured before validation, whose own cost is quadratic."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLInterfaceType,
    GraphQLNamedType,
    GraphQLSchema,
    InlineFragmentNode,
    IntValueNode,
    OperationDefinitionNode,
    SelectionSetNode,
    VariableNode,
    get_named_type,
    get_nullable_type,
    is_list_type,
)

from rostra.errors import TooLarge
from rostra.resolvers.core.paging import MAX_PAGE
from rostra.schema.execution.internals import resolver_of
from rostra.schema.execution.plans import variables_in

MAX_LENGTH = 200_000
MAX_LINES = 5000
MAX_TOKENS = 5000
MAX_DEPTH = 15
MAX_ALIASES = 200
MAX_SELECTIONS = 1500
MAX_FRAGMENTS = 100
MAX_OPERATIONS = 100
MAX_REPEATS = 30
MAX_COST = 2_000_000
UNPAGED_LIST = 5  # what a list with no `first` is taken to hold
CYCLE_WEIGHT = 20  # of a list reached from its own items, which real data does not bound


def check_text(query: str) -> None:
    """The lexer reads a character at a time, and each error counts the lines before it."""
    if len(query) > MAX_LENGTH:
        raise TooLarge(
            f"The query is past the limit of {MAX_LENGTH:,} characters. Send text as variables."
        )
    _limit(len(query.splitlines()), MAX_LINES, "lines")


class _Place(NamedTuple):
    path: tuple[str, ...] = ()
    objects: int = 1  # how many there can be here, per unit of each variable below
    variables: tuple[str, ...] = ()
    lists: frozenset[str] = frozenset()
    in_cycle: bool = False
    introspecting: bool = False
    fragments: frozenset[str] = frozenset()


class Measure:
    """Walks a whole document with its fragments spread, and gives up at the first limit passed."""

    def __init__(self, schema: GraphQLSchema, document: DocumentNode) -> None:
        self._schema = schema
        definitions = document.definitions
        fragments = [each for each in definitions if isinstance(each, FragmentDefinitionNode)]
        _limit(len(fragments), MAX_FRAGMENTS, "fragments")
        _limit(len(definitions) - len(fragments), MAX_OPERATIONS, "operations")
        self._fragments = {fragment.name.value: fragment for fragment in fragments}
        self._unspread = {id(fragment): fragment for fragment in fragments}
        self.selections = self._aliases = 0
        self.nested_variables: set[str] = set()  # those that fields below the root use
        self.operations: dict[int, Size] = {}
        for operation in definitions:
            if isinstance(operation, OperationDefinitionNode):
                root = schema.get_root_type(operation.operation)
                self.operations[id(operation)] = self._measure(operation.selection_set, root)
        while self._unspread:  # invalid, but validation would still have to compare its fields
            self._measure(self._unspread.popitem()[1].selection_set, None)

    def _measure(self, selections: SelectionSetNode, root: GraphQLNamedType | None) -> "Size":
        self._size, self._repeats = Size(), Counter[tuple[str, ...]]()
        self._walk(selections, root, _Place())
        return self._size

    def _walk(self, selections: SelectionSetNode, parent: Any, place: _Place) -> None:
        for node in selections.selections:
            self.selections += 1
            _limit(self.selections, MAX_SELECTIONS, "selections, with its fragments spread")
            self._size.flags |= variables_in(node.directives or ())
            if isinstance(node, FieldNode):
                self._field(node, parent, place)
            elif isinstance(node, InlineFragmentNode):
                on = node.type_condition and self._schema.get_type(node.type_condition.name.value)
                self._walk(node.selection_set, on or parent, place)
            elif isinstance(node, FragmentSpreadNode):
                name = node.name.value
                if name in self._fragments and name not in place.fragments:
                    fragment = self._fragments[name]
                    self._unspread.pop(id(fragment), None)
                    on = self._schema.get_type(fragment.type_condition.name.value)
                    inside = place._replace(fragments=place.fragments | {name})
                    self._walk(fragment.selection_set, on, inside)

    def _field(self, node: FieldNode, parent: Any, place: _Place) -> None:
        field = getattr(parent, "fields", {}).get(name := node.name.value)
        self._aliases += node.alias is not None
        _limit(self._aliases, MAX_ALIASES, "aliases")
        path = (*place.path, (node.alias or node.name).value)
        if place.path:
            self.nested_variables |= variables_in(node.arguments or ())
        self._repeats[path] += 1
        _limit(self._repeats[path], MAX_REPEATS, "selections of one field in one place")
        introspecting = place.introspecting or name in ("__schema", "__type")
        if not introspecting:
            _limit(len(path), MAX_DEPTH, "levels of depth")
        if not isinstance(field, GraphQLField):
            field = None
        source = resolver_of(field) if field else None
        if introspecting or (source and not source.shared):
            self._size.is_shared = False
        if isinstance(parent, GraphQLInterfaceType):
            kinds = self._schema.get_possible_types(parent)
            sources = [resolver_of(kind.fields[name]) for kind in kinds if name in kind.fields]
        else:
            sources = [source]
        self._size.needs_strawberry |= any(each and each.needs_strawberry for each in sources)
        self._size.terms[()] += source.cost if source else 0
        if node.selection_set:
            place = place._replace(path=path, introspecting=introspecting)
            if field:
                place = self._charge(node, field, place)
            self._walk(node.selection_set, field and get_named_type(field.type), place)

    def _charge(self, node: FieldNode, field: GraphQLField, place: _Place) -> _Place:
        """Counts this field's objects, and gives the place of its subfields."""
        is_list, name = is_list_type(get_nullable_type(field.type)), get_named_type(field.type).name
        inside = place
        if "first" in field.args:
            first = next((a.value for a in node.arguments or () if a.name.value == "first"), None)
            if isinstance(first, VariableNode):
                inside = place._replace(variables=(*place.variables, first.name.value))
            else:
                asked = float(first.value) if isinstance(first, IntValueNode) else None
                inside = place._replace(objects=place.objects * _page(asked))
            in_cycle = place.in_cycle or name in place.lists
            inside = inside._replace(lists=place.lists | {name}, in_cycle=in_cycle)
        elif is_list and node.name.value not in ("nodes", "edges"):
            inside = place._replace(objects=place.objects * UNPAGED_LIST)
        counted = inside if is_list else place
        weight = CYCLE_WEIGHT if counted.in_cycle else 1
        self._size.terms[counted.variables] += counted.objects * weight
        return inside


class Size:
    """One operation's cost, as a sum of products of its `first` variables."""

    def __init__(self) -> None:
        self.terms = Counter[tuple[str, ...]]()
        self.is_shared = True  # every field is `shared`
        self.needs_strawberry = False
        self.flags: set[str] = set()  # the variables that its directives use

    def check_cost(self, variables: Mapping[str, Any]) -> None:
        cost = sum(
            objects * math.prod(_page(variables.get(name)) for name in names)
            for names, objects in self.terms.items()
        )
        if cost > MAX_COST:
            raise TooLarge(
                f"The query's cost is {cost:,}, and the limit is {MAX_COST:,}. Ask for smaller "
                "pages with `first`, and do not go from a list's items back to the list."
            )


def _page(first: float | None) -> int:
    return 50 if first is None else int(max(1, min(first, MAX_PAGE)))


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise past_limit(most, what)


def past_limit(most: int, what: str) -> TooLarge:
    return TooLarge(f"The query is past the limit of {most:,} {what}. Split it or simplify it.")
