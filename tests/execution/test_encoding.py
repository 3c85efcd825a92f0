"""A large answer is encoded in pieces, and is the same for it."""

from hypothesis import given
from hypothesis import strategies as st

from rostra.schema.execution import encoding
from tests.search.searching import publish
from tests.support import prose

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2**31) | st.text(max_size=5) | st.datetimes(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
)


@given(VALUES, st.integers(0, 50 * encoding.PIECE_BYTES))
def test_the_pieces_make_the_whole_whatever_the_guess_at_its_size(value, size):
    assert b"".join(encoding.pieces(value, size)) == encoding.whole(value)


async def test_a_large_answer_is_never_encoded_at_once(sqlite_gateway, monkeypatch):
    texts = [prose() * 5 for _ in range(12)]
    await publish(sqlite_gateway, texts)
    sizes, whole = [], encoding.whole
    monkeypatch.setattr(encoding, "PIECE_BYTES", 2 * len(texts[0]))
    monkeypatch.setattr(encoding, "whole", lambda v: sizes.append(len(whole(v))) or whole(v))

    page = await sqlite_gateway.anyone.one("{ arguments { totalCount nodes { content } } }")

    assert page == {"totalCount": 12, "nodes": [{"content": text} for text in texts]}
    assert max(sizes) < sum(map(len, texts)) / 3
