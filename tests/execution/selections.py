"""Random valid selections, drawn from the schema itself so that new fields are covered too."""

import itertools
import json

from graphql import get_named_type, is_abstract_type, is_leaf_type, is_required_argument

from rostra.schema.execution.internals import GRAPH

VARIABLES = "$id: ID!, $few: Int!, $yes: Boolean!"
_USES_EVERY_VARIABLE = (
    "all: topic(id: $id) @include(if: $yes) { arguments(first: $few) { totalCount } }"
)


class Selections:
    def __init__(self, chance, known):
        """`known` maps an argument's name, or FIELD.ARGUMENT, to the values worth trying."""
        self.chance, self.known = chance, known
        self.aliases = (f"a{number}" for number in itertools.count())

    def query(self):
        if self.chance.random() < 0.5:  # within one topic, which is cached and shared differently
            roots = f"topic(id: $id) {self.of(GRAPH.type_map['Topic'], 3)}"
        else:
            roots = self.of(GRAPH.query_type, 4)[1:-1]
        return f"query ({VARIABLES}) {{ {roots} {_USES_EVERY_VARIABLE} }}"

    def of(self, kind, depth):
        if is_abstract_type(kind):
            parts = [
                f"... on {on} {self.of(on, min(depth, 1))}" for on in GRAPH.get_possible_types(kind)
            ]
            return f"{{ __typename {' '.join(parts)} }}"
        fields = [
            (name, field)
            for name, field in kind.fields.items()
            if depth > 0 or is_leaf_type(get_named_type(field.type))
        ]
        chosen = self.chance.sample(fields, min(len(fields), self.chance.randint(1, 4)))
        parts = [self.field(name, field, depth) for name, field in chosen]
        if parts and self.chance.random() < 0.15:  # the same key twice, to be merged
            parts.append(f"... on {kind} {{ {parts[0]} }}" if depth < 2 else "")
        return f"{{ {' '.join(parts)} __typename }}"

    def field(self, name, field, depth):
        arguments = ", ".join(
            f"{argument}: {self.chance.choice(values)}"
            for argument, definition in field.args.items()
            if (values := self.known.get(f"{name}.{argument}") or self.known.get(argument))
            and (is_required_argument(definition) or self.chance.random() < 0.5)
        )
        directive = self.chance.choice([""] * 8 + ["@skip(if: $yes)", "@include(if: $yes)"])
        named = get_named_type(field.type)
        below = "" if is_leaf_type(named) else self.of(named, depth - 1)
        call = f"{name}({arguments})" if arguments else name
        return f"{next(self.aliases)}: {call} {directive} {below}"


def quoted(values):
    return [json.dumps(value) for value in values]
