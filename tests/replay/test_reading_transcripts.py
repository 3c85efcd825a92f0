import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rostra.replay.transcripts import BadLine, Transcript, read

TURN = {"round": 0, "camp": "pro", "speaker": "ada", "content": "Fares cost more to collect."}
ENTRY = {"id": "e1", "speaker": "ada", "stance": None, "reply_to": None, "body": "公車應該免費。"}


def parse(data):
    """As the command opens a file."""
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    return list(read(io.TextIOWrapper(io.BytesIO(data), "utf-8", "surrogateescape")))


@given(
    texts=st.lists(st.text(), min_size=1, max_size=4),
    ending=st.sampled_from(["\n", "\r\n", "\r", " \n"]),
    mark=st.sampled_from(["", "\ufeff"]),
    gap=st.integers(0, 2),
    escaped=st.booleans(),
)
def test_text_survives_however_the_file_was_saved(texts, ending, mark, gap, escaped):
    lines = [
        mark + json.dumps({"title": "t", "turns": [TURN | {"content": text}]}, ensure_ascii=escaped)
        for text in texts
    ]
    found = parse((ending * (gap + 1)).join(lines).encode())
    assert [(number, transcript.turns[0].content) for number, transcript in found] == [
        (1 + index * (gap + 1), text) for index, text in enumerate(texts)
    ]


KEYS = st.sampled_from([*Transcript.model_fields, *TURN, *ENTRY, "judge", "correct_camp"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)
DAMAGE = st.dictionaries(KEYS, VALUES, max_size=2)
NEAR_MISSES = st.builds(
    lambda whole, turn: json.dumps({"title": "t", "turns": [TURN | turn]} | whole).encode(),
    DAMAGE,
    DAMAGE,
)


@given(NEAR_MISSES | st.binary())
def test_nothing_on_one_line_spoils_the_next(line):
    *first, (_, last) = parse(line + b"\n" + json.dumps({"title": "t", "entries": []}).encode())
    assert last.title == "t"
    assert all(isinstance(found, Transcript) or found.reason for _, found in first)


def test_ids_and_camps_are_read_as_other_tools_write_them():
    entries = [ENTRY | {"id": 1, "stance": "", "reply_to": ""}, ENTRY | {"id": 2, "reply_to": 1.0}]
    entries[1] |= {"stance": "Con", "speaker": 7, "votes": [1]}
    [(_, transcript)] = parse({"title": "t", "entries": entries, "meta": None, "tags": 5})
    assert [(e.id, e.speaker, e.stance, e.reply_to) for e in transcript.entries] == [
        ("1", "ada", None, None),
        ("2", "7", "CON", "1"),
    ]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b'{"title": "t", "turns": [', "one whole JSON object"),
        ([{"title": "t", "turns": []}], "one whole JSON object"),
        (b"[" * 100_000, "one whole JSON object"),
        ('{"title": "café", "turns": []}'.encode("cp1252"), "save the file as UTF-8"),
        ('{"title": "t", "turns": []}'.encode("utf-16"), "save the file as UTF-8"),
        ({"turns": []}, "title: Field required"),
        ({"title": "t"}, '"turns" (a formal debate) or "entries"'),
        ({"title": "t", "turns": [TURN, TURN | {"camp": "aff"}]}, "turn 2, camp: "),
        ({"title": "t", "turns": [TURN | {"round": -1}]}, "turn 1, round: "),
        ({"title": "t", "entries": [ENTRY, ENTRY]}, "2 entries have the id 'e1'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_says_what_is_wrong(data, reason):
    [(number, bad)] = parse(data)
    assert (number, type(bad)) == (1, BadLine)
    assert reason in bad.reason
