"""A request's operation: parsed, measured and validated once, then run for each caller."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Self

from cachetools import LRUCache, cached
from graphql import (
    DocumentNode,
    FragmentDefinitionNode,
    GraphQLError,
    GraphQLSyntaxError,
    OperationDefinitionNode,
    OperationType,
    get_operation_ast,
    get_variable_values,
    parse,
    validate,
)
from graphql.execution import VariableValues

from rostra.errors import BadInput, Unavailable
from rostra.gateway import RequestContext
from rostra.models.tables import Event
from rostra.resolvers.core.context import Context
from rostra.resolvers.events.feeds import Feed
from rostra.schema.execution import limits
from rostra.schema.execution.coalescing import run_together
from rostra.schema.execution.errors import Invalid
from rostra.schema.execution.internals import GRAPH
from rostra.schema.execution.plans import Field, Planner
from rostra.schema.execution.results import Result
from rostra.schema.execution.runs import Run
from rostra.schema.subscriptions import KINDS
from rostra.subscriptions.subscriber import View

CACHE_BYTES = 32 * 2**20
_BYTES_A_SELECTION = 4000  # its tokens, its nodes and its plans
_PLANS = 4


class Prepared:
    """What can be known of an operation before its variables are."""

    def __init__(self, query: str, name: str | None) -> None:
        document = _parse(query)
        try:
            measure = limits.Measure(GRAPH, document)
            errors = validate(GRAPH, document, max_errors=20)
        except RecursionError:
            raise limits.past_limit(limits.MAX_DEPTH, "levels of depth") from None
        if errors:
            raise Invalid(errors)
        definition = get_operation_ast(document, name)
        if definition is None:
            raise Invalid([GraphQLError("Set operationName to one operation of the document.")])
        self.identity = (query, name)
        self.definition: OperationDefinitionNode = definition
        self.size = measure.operations[id(definition)]
        self.weight = 8 * len(query) + _BYTES_A_SELECTION * measure.selections
        self._fragments = {
            each.name.value: each
            for each in document.definitions
            if isinstance(each, FragmentDefinitionNode)
        }
        self._plans: LRUCache[tuple[Any, ...], list[Field]] = LRUCache(_PLANS)
        self._flags = sorted(self.size.flags)
        self.nested_variables = sorted(self.size.flags | measure.nested_variables)

    def plan(self, variables: VariableValues) -> list[Field]:
        flags = {name: variables.coerced[name] for name in self._flags if name in variables.coerced}
        for name, flag in flags.items():
            if flag is None:  # validation lets it by if the variable has a default
                raise Invalid([GraphQLError(f"Variable '${name}' must be true or false.")])
        key = tuple(flags.items())
        if (plan := self._plans.get(key)) is None:
            root: Any = GRAPH.get_root_type(self.definition.operation)
            planner = Planner(self._fragments, VariableValues({}, flags))
            plan = self._plans[key] = planner.fields(root, [self.definition.selection_set])
        return plan


_prepare = cached(LRUCache(CACHE_BYTES, getsizeof=lambda prepared: prepared.weight))(Prepared)


class Operation(NamedTuple):
    prepared: Prepared
    variables: VariableValues
    fields: list[Field]

    @classmethod
    def of(cls, query: str, name: str | None, raw_variables: dict[str, Any]) -> Self:
        prepared: Prepared = _prepare(query, name)
        declared = prepared.definition.variable_definitions or ()
        variables = get_variable_values(GRAPH, declared, raw_variables, max_errors=20)
        if isinstance(variables, list):
            raise Invalid(variables)
        prepared.size.check_cost(variables.coerced)
        return cls(prepared, variables, prepared.plan(variables))

    @property
    def kind(self) -> OperationType:
        return self.prepared.definition.operation

    async def run(self, ctx: RequestContext) -> Result:
        if self.kind is OperationType.MUTATION:
            return await self._mutate(ctx)
        if self.prepared.size.is_shared:
            return await run_together(ctx, self._batch_key(), self.fields, self.variables)
        waiting_first = sorted(self.fields, key=lambda field: not field.resolver.waits)
        (result,) = await Run(ctx).results(waiting_first, [None], [self.variables])
        if result.data:
            result.data = {field.key: result.data[field.key] for field in self.fields}
        return result

    def view(self, ctx: RequestContext) -> tuple[View, str | None]:
        """A subscription's view, and the cursor that it asks to resume after."""
        (field,) = self.fields
        arguments = field.arguments(self.variables)
        feed = Feed(KINDS[field.name], arguments["topic_id"])
        viewer = None if self.prepared.size.is_shared else ctx.caller.key_hash or ""
        return View((self._batch_key(), feed, viewer), feed, self._render), arguments["after"]

    def _batch_key(self) -> Hashable:
        """Equal for operations that differ at most in their root fields' arguments."""
        values = self.variables.coerced
        nested = [values.get(name, ...) for name in self.prepared.nested_variables]
        return self.prepared.identity, repr(nested)

    async def _mutate(self, ctx: RequestContext) -> Result:
        """One field after another, until one fails."""
        if ctx.idempotency and sum(field.name != "__typename" for field in self.fields) > 1:
            raise BadInput("Send one mutation field with each key.", field="Idempotency-Key")
        run, whole = Run(ctx), Result({})
        for field in self.fields:
            (part,) = await run.results([field], [None], [self.variables])
            whole.errors += part.errors
            whole.causes += part.causes
            if whole.data is None or part.data is None:
                whole.data = None
                break
            whole.data |= part.data
        return whole

    async def _render(self, ctx: Context, events: Sequence[Event]) -> list[bytes]:
        if not events:
            return []
        results = await Run(ctx).results(self.fields, list(events), [self.variables] * len(events))
        for result in results:
            for cause in result.causes:
                if result.data is None or isinstance(cause, Unavailable):
                    raise cause  # going on would leave a gap
        return [result.encoded() for result in results]


def _parse(query: str) -> DocumentNode:
    limits.check_text(query)
    try:
        return parse(query, max_tokens=limits.MAX_TOKENS)
    except GraphQLSyntaxError as error:
        if "nested too deeply" in error.message:
            raise limits.past_limit(limits.MAX_DEPTH, "levels of depth") from None
        if f"more than {limits.MAX_TOKENS} tokens" in error.message:
            raise limits.past_limit(limits.MAX_TOKENS, "tokens") from None
        raise Invalid([error]) from None
