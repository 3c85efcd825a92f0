"""Properties of the cursor and verdict-shape parsers."""

from contextlib import suppress

import jsonschema
from hypothesis import given
from hypothesis import strategies as st

from rostra.errors import BadInput
from rostra.models.engine.log import NONCE_BITS, Cursor
from rostra.resolvers.judging import verdict_schemas

cursors = st.builds(Cursor, st.integers(0, 2**48 - 1), st.integers(0, 2**NONCE_BITS - 1))
bounds = st.decimals(-5, 5, places=2)
words = st.sampled_from(["pro", "con", "1", "true", "平局"])
notations = st.one_of(
    st.sampled_from(["string", "array of string"]),
    st.lists(words, min_size=2, unique=True).map("|".join),
    st.lists(bounds, min_size=2, max_size=2).map(lambda b: f"number {min(b)}..{max(b)}"),
)
scalars = st.none() | st.booleans() | st.integers(-6, 6) | bounds.map(float) | words
values = (
    scalars | st.lists(scalars | words, max_size=2) | st.dictionaries(words, scalars, max_size=1)
)


@given(cursors)
def test_a_cursor_survives_being_written_down(cursor):
    assert Cursor.parse(str(cursor)) == cursor


@given(cursors, st.integers(0, 24), st.integers(0, 2), st.text("0aF_-+ \n٣x", max_size=2))
def test_a_damaged_cursor_is_refused_or_is_exactly_another(cursor, at, cut, inserted):
    text = str(cursor)[:at] + inserted + str(cursor)[at + cut :]
    parsed = Cursor.parse(text)
    assert parsed is None or str(parsed) == text


@given(st.text() | st.from_regex(r"number ?[-+0-9.einf]{1,400}", fullmatch=True) | notations)
def test_any_notation_is_refused_or_gives_a_valid_json_schema(notation):
    with suppress(ValueError):
        jsonschema.Draft202012Validator.check_schema(verdict_schemas.json_schema({"key": notation}))


@given(st.dictionaries(st.sampled_from("ab"), notations, min_size=1), st.data())
def test_a_shape_and_its_json_schema_accept_the_same_verdicts(shape, data):
    validator = jsonschema.Draft202012Validator(verdict_schemas.json_schema(shape))
    exact = st.fixed_dictionaries(dict.fromkeys(shape, values))
    for value in data.draw(st.lists(exact | st.dictionaries(st.sampled_from("abc"), values))):
        try:
            verdict_schemas.check(shape, value)
        except BadInput:
            assert not validator.is_valid(value)
        else:
            assert validator.is_valid(value)


@given(notations, st.sampled_from([float("nan"), float("inf"), True, False, None]))
def test_no_kind_admits_nan_a_boolean_or_null(notation, value):
    assert not verdict_schemas.parse(notation).admits(value)
