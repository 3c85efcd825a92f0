import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rostra.client.files import BadRow
from rostra.replay import ballots
from rostra.replay.reading import UNTITLED, read
from rostra.replay.transcripts import Transcript

TURN = {"round": 0, "camp": "pro", "speaker": "ada", "content": "Fares cost more to collect."}
ENTRY = {"id": "e1", "speaker": "ada", "stance": None, "reply_to": None, "body": "公車應該免費。"}


def parse(data, name="debates.jsonl"):
    """Each row's line, with its transcript or what is wrong with it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        return [(r.line, r if isinstance(r, BadRow) else r.transcript) for r in read(path)]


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
    good = json.dumps({"title": "t", "entries": []}).encode()
    *first, (_, last) = parse(b"\n".join([good, line, good]))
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
        (["A title"], "not a JSON object"),
        (b"[" * 100_000, "never closed"),
        (b'{"a":' * 100_000, "too deep"),
        (b'[{"title": "t" "turns": []}, {}]', "the rest of the file was not read"),
        ({"a": "x", "b": "y"}, "winner is missing"),
        ({"model_a": "x", "winner": "a"}, "model_b is missing"),
        ({"a": "x", "b": "y", "winner": 1}, "the winner is '1'; give a, b, tie"),
        ('{"title": "café", "turns": []}'.encode("cp1252"), "save the file as UTF-8"),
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
    assert (number, type(bad)) == (1, BadRow)
    assert reason in bad.reason


@pytest.mark.parametrize("name", ["debates.json", "debates.jsonl", "debates"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_array_is_read_and_each_debate_known_by_its_first_line(name, encoding):
    debates = [{"title": "[公車]", "turns": []}, {"turns": []}, {"title": "t", "entries": []}]
    first, bad, last = parse(json.dumps(debates, indent=2).encode(encoding), name)
    assert (first[0], bad[0], last[0]) == (2, 6, 9)
    assert (first[1].title, bad[1].reason, last[1].title) == (
        "[公車]",
        "title: Field required",
        "t",
    )
    assert len(parse(json.dumps(debates).encode(encoding), name)) == 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "r.csv",
            'model_a,model_b,winner,judge,question\nx,7,model_b,jo,"A, b?"\nx,7,tie (bothbad)',
        ),
        (
            "r.txt",
            "Votes\r\n\r\nQuestion;A;B;Winner;Judge\r\nA, b?; x ;7;B;jo\r\n;x;7;Draw;\r\n;;;;",
        ),
        (
            "r.tsv",
            "\tModel A\tModel B\twinner\tjudge\tquestion\n0\tx\t7\t7\tjo\tA, b?\n1\tx\t7\ttie",
        ),
        (
            "r.jsonl",
            '{"a": "x", "b": 7.0, "winner": "b", "judge": ["jo", "pair-v2"], "question": "A, b?"}\n'
            '{"pro": "x", "con": 7, "decision": "draw", "judge": NaN}',
        ),
    ],
    ids=range(4),
)
def test_results_are_read_however_they_were_saved(name, text):
    found = [each for _, each in parse(text.encode(), name)]
    assert [(r.title, r.sides, r.verdict["decision"], r.meta.judge) for r in found] == [
        ("A, b?", {"PRO": "x", "CON": "7"}, "con", "jo"),
        (UNTITLED, {"PRO": "x", "CON": "7"}, "draw", None),
    ]


def test_spacing_and_width_make_no_second_speaker_and_lose_no_value():
    text = "```\na,b,winner,confidence\nGPT\xa04,y,Ｍodel A.,８５％\n```"
    [(line, result)] = parse(text.encode(), "r.csv")
    assert (line, result.sides["PRO"], result.verdict["decision"]) == (3, "GPT 4", "pro")
    assert ballots.confidence(result.verdict["confidence"]) == 0.85
