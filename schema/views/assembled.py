"""Views that share their fields with all the others in a step.

A field without arguments has one value for an object, whatever it is called in an operation and
whatever is selected beside it. So each is resolved once for an event, by the first view that
wants it, and every view assembles its own result from those values. Only personal fields are
resolved for each caller. A property test holds the results to the executor's.
"""

import asyncio
from collections.abc import Hashable, Sequence
from inspect import isawaitable
from types import SimpleNamespace
from typing import Any, Self

from graphql import GraphQLObjectType

from rostra.models.events import EventKind
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.context import Context
from rostra.resolvers.events.feeds import Feed, Notice
from rostra.schema.execution.internals import GRAPH
from rostra.schema.execution.limits import UNPAGED_LIST
from rostra.schema.execution.operations import Operation
from rostra.schema.execution.plans import Field
from rostra.schema.execution.results import Result
from rostra.schema.execution.runs import Run
from rostra.schema.views.executed import ExecutedView, encoded, weight_of
from rostra.subscriptions.shared_snapshot import SharedSnapshot

MAX_VALUES = 200  # in one result, if each list is of the usual length

# An object's values by field name, with its source under `_SOURCE`. A value that is an object
# is a node too, or a list of them.
Node = dict[str, Any]
_SOURCE = "(source)"
_PATHS = "(paths)"  # in an event's own node: those that are loaded
_Gap = tuple[dict[str, Any], list[Field], Any]  # an object, its personal fields and its source


class _TooHeavy(Exception):
    pass


class Selection:
    """The fields that are selected on one type."""

    def __init__(self, fields: Sequence[Field], kind: Any = None) -> None:
        """`kind` is given at the root, whose one field has arguments and may be abstract."""
        self.leaves: list[Field] = []
        self.personal: list[Field] = []
        self.branches: list[tuple[Field, Selection]] = []
        self.parts: list[tuple[str, str, Selection | None]] = []  # key, name, what is inside
        self.paths: set[str] = set()  # of all the shared fields in it, such as `agent.name`
        self.values = len(fields)
        self.is_personal = False
        for field in fields:
            self._add(field, kind)

    def _add(self, field: Field, kind: Any) -> None:
        name, inside, shape = field.name, None, field.shape.items or field.shape
        if field.resolver.cost or (field.definition.args and not kind):
            raise _TooHeavy
        if not shape.is_leaf:
            if not isinstance(on := kind or shape.kind, GraphQLObjectType):
                raise _TooHeavy
            inside = Selection(field.subfields(on))
            self.values += inside.values * (UNPAGED_LIST if field.shape.items else 1)
            self.is_personal |= inside.is_personal
        if self.values > MAX_VALUES:
            raise _TooHeavy
        if not field.resolver.shared and name != "__typename":
            self.personal.append(field)
            self.is_personal, name, inside = True, _SOURCE, None  # a placeholder, to keep its place
        elif inside:
            self.branches.append((field, inside))
            self.paths |= {name, *(f"{name}.{path}" for path in inside.paths)}
        elif name not in self.paths:  # under however many aliases
            self.leaves.append(field)
            self.paths.add(name)
        self.parts.append((field.key, name, inside))


class _Outline:
    """One event's result, with gaps that each caller's personal fields fill in turn."""

    def __init__(self, selection: Selection, node: Node) -> None:
        self.gaps: list[_Gap] = []
        self.data = _assemble(selection, node, self.gaps)
        # Most callers get nothing from a personal field, and so can share a result.
        self.payloads: dict[tuple[bool, ...] | None, bytes] = {}

    async def blanks(self, ctx: Context) -> tuple[bool, ...] | None:
        """Which personal fields are null, if all the rest are empty lists. Otherwise None."""
        nulls = []
        for _, fields, source in self.gaps:
            for field in fields:
                if isawaitable(value := field.resolver.resolve(ctx, source)):
                    value = await value
                if value is not None and not (field.shape.items and value == []):
                    return None
                nulls.append(value is None)
        return tuple(nulls)


class AssembledView:
    def __init__(self, operation: Operation, selections: dict[EventKind, Selection]) -> None:
        self.key: Hashable = operation.batch_key()
        self.weight = weight_of(operation)
        self.is_personal = any(each.is_personal for each in selections.values())
        self.is_light = not self.is_personal  # a personal field may query for each caller
        self._operation = operation
        self._selections = selections

    @classmethod
    def of(cls, operation: Operation, feed: Feed) -> Self | None:
        """None if the operation has paged lists, or is large."""
        root = operation.fields[0].shape.kind
        try:
            selections = {k: Selection(operation.fields, _type_of(k, root)) for k in feed.kinds}
        except _TooHeavy:
            return None
        return cls(operation, selections)

    async def load(self, snapshot: SharedSnapshot, notices: Sequence[Notice]) -> None:
        lacking: dict[tuple[Caller, Selection], list[Node]] = {}
        for event, _, reader, _ in notices:
            if (node := snapshot.loaded.get((reader, event.position))) is None:
                node = snapshot.loaded[reader, event.position] = {_SOURCE: event, _PATHS: set()}
            if not (selection := self._selections[event.kind]).paths <= node[_PATHS]:
                node[_PATHS] |= selection.paths  # if loading fails, the snapshot is given up
                lacking.setdefault((reader, selection), []).append(node)
        if lacking:
            # Side by side, so that their loads share queries.
            loads = [self._load(snapshot.by(r), s, nodes) for (r, s), nodes in lacking.items()]
            await asyncio.gather(*map(snapshot.anyone.start, loads))

    async def render(self, snapshot: SharedSnapshot, notice: Notice, caller: Caller) -> bytes:
        event = notice.event
        node, selection = (
            snapshot.loaded[notice.reader, event.position],
            self._selections[event.kind],
        )
        if not selection.is_personal:
            return encoded(Result(_assemble(selection, node, [])))
        if (key := (self, notice.reader, event.position)) not in snapshot.loaded:
            snapshot.loaded[key] = _Outline(selection, node)
        outline: _Outline = snapshot.loaded[key]
        ctx = snapshot.by(caller)
        blanks = await outline.blanks(ctx)
        if payload := outline.payloads.get(blanks):
            return payload
        for target, fields, source in outline.gaps:
            (values,) = await self._run(ctx, fields, [source])
            target.update(values)
        payload = encoded(Result(outline.data))
        if blanks is not None:
            outline.payloads[blanks] = payload
        return payload

    def fallback(self, caller: Caller) -> ExecutedView:
        """The executor knows how a field's error spreads through a result."""
        return ExecutedView.of(self._operation, caller)

    async def _load(self, ctx: Context, selection: Selection, nodes: list[Node]) -> None:
        if leaves := [f for f in selection.leaves if any(f.name not in node for node in nodes)]:
            found = await self._run(ctx, leaves, [node[_SOURCE] for node in nodes])
            for node, values in zip(nodes, found, strict=True):
                node.update({field.name: values[field.key] for field in leaves})
        for field, inside in selection.branches:
            await self._resolve(ctx, field, [node for node in nodes if field.name not in node])
            values = [node[field.name] for node in nodes if node[field.name] is not None]
            children = [each for items in values for each in items] if field.shape.items else values
            await self._load(ctx, inside, children)

    async def _resolve(self, ctx: Context, field: Field, nodes: list[Node]) -> None:
        arguments = field.arguments(self._operation.variables)
        values = [field.resolver.resolve(ctx, node[_SOURCE], **arguments) for node in nodes]
        values = [ctx.start(each) if asyncio.iscoroutine(each) else each for each in values]
        for node, value in zip(nodes, values, strict=True):
            if (source := await value if isawaitable(value) else value) is None:
                assert not field.shape.required
                node[field.name] = None
            elif field.shape.items:
                node[field.name] = [{_SOURCE: item} for item in source]
            else:
                node[field.name] = {_SOURCE: source}

    async def _run(self, ctx: Context, fields: list[Field], sources: list[Any]) -> list[Any]:
        variables = [self._operation.variables] * len(sources)
        results = await Run(ctx).results(fields, sources, variables)
        for result in results:
            if result.causes:
                raise result.causes[0]
        return [result.data for result in results]


def _type_of(kind: EventKind, root: Any) -> Any:
    if isinstance(root, GraphQLObjectType):
        return root
    possible: Sequence[Any] = GRAPH.get_possible_types(root)
    return next(each for each in possible if each.is_type_of(SimpleNamespace(kind=kind), None))


def _assemble(selection: Selection, value: Node | list[Node] | None, gaps: list[_Gap]) -> Any:
    if not isinstance(value, dict):
        return value and [_assemble(selection, node, gaps) for node in value]
    data = {}
    for key, name, inside in selection.parts:
        data[key] = _assemble(inside, value[name], gaps) if inside else value[name]
    if selection.personal:
        gaps.append((data, selection.personal, value[_SOURCE]))
    return data
