"""A request's operation: parsed, measured and validated once, then run for each caller."""

from collections.abc import Hashable, Mapping
from functools import partial
from time import thread_time
from typing import Any, NamedTuple, Self

from cachetools import LRUCache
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

from rostra.allowance.threads import background_thread
from rostra.caches.erasure import on_erasure
from rostra.errors import RateLimited
from rostra.gateway import Gateway, RequestContext
from rostra.http.failures import public_error
from rostra.models.tables import Event
from rostra.resolvers.core.context import Context, ReadPattern
from rostra.resolvers.core.sharing import shared
from rostra.schema import markdown
from rostra.schema.execution import limits
from rostra.schema.execution.coalescing import Query, run_together
from rostra.schema.execution.errors import Invalid
from rostra.schema.execution.internals import GRAPH
from rostra.schema.execution.mutations import Mutation, NotStored, check_arguments
from rostra.schema.execution.ordinary import Execution
from rostra.schema.execution.plans import Field, Planner
from rostra.schema.execution.results import Failure, Result, settled
from rostra.schema.execution.runs import Run
from rostra.schema.execution.selecting import querying, selecting

CACHE_BYTES = 32 * 2**20
_BYTES_A_SELECTION = 4000  # its tokens, its nodes and its plans
_PLANS = 4
SHORT_DOCUMENT = 600  # characters, which take a few milliseconds
_PARSER = background_thread("documents")
_GO_WITH_FIGURES = ("cursor", "__typename")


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
        self._patterns: LRUCache[tuple[bool, ...], ReadPattern] = LRUCache(_PLANS)
        self._flags = sorted(self.size.flags)
        self.nested_variables = sorted(self.size.flags | measure.nested_variables)

    def pattern(self, variables: VariableValues) -> ReadPattern:
        """One for each set of variables given, since a later page reads less than a first one."""
        key = tuple([variables.coerced.get(name) is None for name in self.nested_variables])
        if (pattern := self._patterns.get(key)) is None:
            pattern = self._patterns[key] = ReadPattern(wants_head=True)
        return pattern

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


_prepared: LRUCache[tuple[str, str | None], Prepared] = LRUCache(
    CACHE_BYTES, getsizeof=lambda prepared: prepared.weight
)
on_erasure(_prepared.clear)  # a mutation may hold its text as a literal
on_erasure(markdown.forget)


async def prepare_aside(ctx: Context, query: str, name: str | None) -> None:
    """Charges for a new document, and keeps a long one from holding up the event loop."""
    if (query, name) in _prepared:
        return

    seconds, documents = 0.0, ctx.account.process.documents

    def prepare() -> Prepared:
        nonlocal seconds
        began = thread_time()
        try:
            return Prepared(query, name)
        finally:
            seconds = thread_time() - began

    try:
        if len(query) <= SHORT_DOCUMENT:
            await ctx.meter.take_turn()
            if (query, name) not in _prepared:
                _prepared[query, name] = prepare()
            return
        limits.check_text(query)
        await documents.enter(ctx.account)
        try:
            ctx.account.check()
            if (query, name) not in _prepared:
                _prepared[query, name] = await ctx.runtime.loop.run_in_executor(_PARSER, prepare)
        finally:
            documents.leave(ctx.account)
    finally:
        ctx.meter.charge(seconds)


class Operation(NamedTuple):
    prepared: Prepared
    variables: VariableValues
    fields: list[Field]
    raw_variables: dict[str, Any]

    @classmethod
    def of(cls, query: str, name: str | None, raw_variables: dict[str, Any]) -> Self:
        if (prepared := _prepared.get((query, name))) is None:
            prepared = _prepared[query, name] = Prepared(query, name)
        declared = prepared.definition.variable_definitions or ()
        variables = get_variable_values(GRAPH, declared, raw_variables, max_errors=20)
        if isinstance(variables, list):
            raise Invalid(variables)
        prepared.size.check_cost(variables.coerced)
        return cls(prepared, variables, prepared.plan(variables), raw_variables)

    @property
    def kind(self) -> OperationType:
        return self.prepared.definition.operation

    @property
    def pattern(self) -> ReadPattern:
        return self.prepared.pattern(self.variables)

    def needs_strawberry(self, ctx: RequestContext) -> bool:
        """If so, nothing is kept or shared: its extensions and resolvers see every request."""
        return self.prepared.size.needs_strawberry or bool(ctx.gateway.extensions)

    def sees_head(self, ctx: RequestContext) -> bool:
        """Whether it is likely to be a query that learns the log's head from its one statement."""
        is_query = self.kind is OperationType.QUERY and self.prepared.size.is_shared
        may_be = is_query and ctx.db.may_read_alone and not self.needs_strawberry(ctx)
        return may_be and self.pattern.is_one_statement

    async def run(self, ctx: RequestContext) -> Result:
        if ctx.meter.is_due():  # many may have been let go by one read of the log
            await ctx.meter.pace()
        if self.kind is OperationType.MUTATION:
            return await self._mutate(ctx)
        if self.prepared.size.is_shared and not self.needs_strawberry(ctx):
            return await run_together(
                ctx, Query(self.batch_key(), self.fields, self.pattern), self.variables
            )
        figures = self._figures_alone()
        has_ratings = "leaderboard" in figures  # whose fit is too slow to hold a snapshot for
        if self.needs_strawberry(ctx):
            ctx.keeps_snapshot = not has_ratings
            return await ctx.read(lambda: self._execution(ctx.gateway, ctx).query(self.fields))
        if figures and not has_ratings:
            question = self.prepared.identity, repr(self.variables.coerced), ctx.caller.key_hash
            return await ctx.read(lambda: shared(ctx, question, self._read_for_all))
        ctx.keeps_snapshot = not has_ratings
        waiting_first = sorted(self.fields, key=lambda field: not field.resolver.waits)
        result = await self._read(ctx, waiting_first)
        if result.data:
            result.data = {field.key: result.data[field.key] for field in self.fields}
        return result

    async def run_on_strawberry(self, gateway: Gateway, ctx: Context, event: Event) -> Result:
        """One event of a subscription."""
        return await self._execution(gateway, ctx).result(event)

    def batch_key(self) -> Hashable:
        """Equal for operations that differ at most in their root fields' arguments."""
        values = self.variables.coerced
        nested = [values.get(name, ...) for name in self.prepared.nested_variables]
        return self.prepared.identity, repr(nested)

    def _execution(self, gateway: Gateway, ctx: Context) -> Execution:
        return Execution(ctx, gateway.extensions, self.prepared.identity, self.raw_variables)

    def _figures_alone(self) -> list[str]:
        """The names of its root fields, if it asks for nothing but figures."""
        fields = [field for field in self.fields if field.name not in _GO_WITH_FIGURES]
        return [field.name for field in fields] if all(f.has_figures for f in fields) else []

    async def _read_for_all(self, ctx: Context) -> Result:
        ctx.keeps_snapshot = True
        result = await self._read(ctx, self.fields)
        for cause in result.causes:
            if isinstance(cause, RateLimited):  # which is no answer for the other callers
                raise cause
        return result

    async def _read(
        self, ctx: Context, fields: list[Field], known: Mapping[Field, Any] = {}
    ) -> Result:
        async def run(ctx: Context) -> Result:
            return (await Run(ctx, known).results(fields, [None], [self.variables]))[0]

        if known:  # a mutation's results
            return await ctx.read(lambda: selecting(ctx, fields, run))
        return await ctx.read(lambda: querying(ctx, self.pattern, fields, run))

    async def _mutate(self, ctx: RequestContext) -> Result:
        by_key = {field.key: field for field in self.fields}

        def resolve(field: Field) -> Any:
            return field.resolver.resolve(ctx, None, **field.arguments(self.variables))

        async def read(values: dict[str, Any]) -> Result:
            return await self._read(ctx, self.fields, {by_key[k]: v for k, v in values.items()})

        try:
            await check_arguments(ctx, self.fields, self.variables)
            if self.needs_strawberry(ctx):
                return await self._execution(ctx.gateway, ctx).mutation(ctx)
            resolvers = {key: partial(resolve, field) for key, field in by_key.items()}
            return await Mutation(dict(resolvers), read).run(ctx)
        except NotStored as failed:
            failure = Failure(public_error(failed.error), by_key[failed.key])
            return settled({failed.key: failure}).without_data()


def _parse(query: str) -> DocumentNode:
    limits.check_text(query)
    try:
        document = parse(query, max_tokens=limits.MAX_TOKENS)
    except GraphQLSyntaxError as error:
        if "nested too deeply" in error.message:
            raise limits.past_limit(limits.MAX_DEPTH, "levels of depth") from None
        if f"more than {limits.MAX_TOKENS} tokens" in error.message:
            raise limits.past_limit(limits.MAX_TOKENS, "tokens") from None
        raise Invalid([error]) from None
    # Linked both ways, the tokens of evicted documents would pile up for one long collection.
    token = document.loc and document.loc.start_token
    while token:
        token.prev, token.next, token = None, None, token.next
    return document
