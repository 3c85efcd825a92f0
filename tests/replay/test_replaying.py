import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from rich.progress import Progress

from rostra.client.errors import Stopped
from rostra.client.graphql import Client
from rostra.replay.run import Replay
from rostra.replay.session import Options, Session
from tests.support import free_port, prose

TOPICS = """{ topics { nodes {
  title summary status visibility tags expectedOutcome roundCount
  arguments { nodes { round { number } camp kind agent { id } content replyTo { content } } }
  verdict { judge { id } value }
  ballots { judge { id model } value }
  camps { agents { nodes { id model } } }
} } }"""
VERDICT = {"decision": "con", "confidence": 0.7, "key_reasoning": "Con had the figures."}


def formal(*turns, **more):
    """Each turn is "ROUND CAMP SPEAKER", and is its own content."""
    fields = [dict(zip(("round", "camp", "speaker"), t.split(), strict=True)) for t in turns]
    turns = [each | {"content": text} for each, text in zip(fields, turns, strict=True)]
    base = {"title": "Free buses", "summary": "Who pays?", "meta": {"judge": "jo"}}
    return base | {"turns": turns, "verdict": VERDICT} | more


def entry(id, speaker, stance=None, reply_to=None, body=None):
    body = body or prose()
    return {"id": id, "speaker": speaker, "stance": stance, "reply_to": reply_to, "body": body}


PLAIN = formal("0 pro ann", "0 con bob")


async def topics(caller):
    return (await caller.one(TOPICS))["nodes"][::-1]


def turns(topic):
    posts = topic["arguments"]["nodes"]
    return [(post["round"]["number"], post["agent"]["id"], post["content"]) for post in posts]


async def test_a_formal_debate_is_fitted_to_the_rules_and_the_fitting_reported(
    sqlite_gateway, replay
):
    unruly = formal(
        *("1 pro ann", "1 con bob", "1 judge ann", "2 con bob", "3 pro ann", "3 pro ann"),
        *("3 con cy", "3 judge ann"),
        title="Why? " * 60,
        meta={"judge": "ann", "correct_camp": "pro"},
        verdict=VERDICT | {"key_reasoning": None, "ballots": 6},
    )
    unfinished = formal("0 pro ann", verdict=None, summary=None)
    done = await replay(sqlite_gateway, [unruly, unfinished], "--tag", "import")

    assert done.returncode == 0, done.stderr
    first, second = await topics(sqlite_gateway.admin)
    assert turns(first) == [
        (0, "replay/ann", "1 pro ann"),
        (0, "replay/bob", "1 con bob"),
        (1, "replay/ann (judge)", "1 judge ann"),
        (1, "replay/bob", "2 con bob"),
        (2, "replay/ann", "3 pro ann"),
        (2, "replay/bob", "3 con cy"),
    ]
    assert first["verdict"]["value"] == VERDICT | {"key_reasoning": "No reason was recorded."}
    assert (first["visibility"], first["tags"]) == ("PRIVATE", ["import"])
    assert (first["expectedOutcome"], second["status"]) == ("PRO", "DEBATING")
    assert unruly["title"] in first["summary"]
    for said in (
        "Played 2 topics, 7 posts and 1 verdict.",
        "Skipped: 2",
        "line 1 (turn 6)",
        "line 1 (turn 8)",
        "played as round 0",
        "the judge spoke after a round closed",
        "a camp has several speakers",
        "the verdict gives no reason",
        "the title is too long",
        "there is no summary",
        "nobody is named as con",
    ):
        assert said in done.stdout
    assert "line 2: " + sqlite_gateway.url in done.stderr


@pytest.mark.parametrize("options", [(), ("--public",)])
async def test_an_open_thread_is_fitted_likewise(sqlite_gateway, replay, options):
    entries = [
        entry("a", "ann"),
        entry("b", "bob", reply_to="a"),
        entry("c", "ann", reply_to="b"),
        entry("short", "cy", "CON", body="No."),
        entry("orphan", "bob", reply_to="short"),
        entry("again", "ann", "CON"),
    ]
    thread = {"title": "Free buses", "summary": "Who pays?", "entries": entries}
    done = await replay(sqlite_gateway, [thread], *options)

    [topic] = await topics(sqlite_gateway.admin)
    a, b, c = (each["body"] for each in entries[:3])
    assert [
        (p["kind"], p["camp"], p["content"], p["replyTo"]) for p in topic["arguments"]["nodes"]
    ] == [
        ("OPENING", "PRO", a, None),
        ("OPENING", "CON", b, None),
        ("REPLY", "PRO", c, {"content": b}),
    ]
    assert topic["visibility"] == ("PUBLIC" if options else "PRIVATE")
    assumed, skipped = done.stdout.split("Skipped: 3")
    assert "3 × no stance is given" in assumed
    assert "1 × a speaker's first post is a reply" in assumed
    assert all(f"line 1 (entry {id})" in skipped for id in ("short", "orphan", "again"))
    assert "120" in skipped


async def test_bad_lines_are_named_and_the_rest_played(sqlite_gateway, replay):
    noisy = formal("0 pro ann", title="\x1b[2J[bold]Loud")
    lines = [PLAIN, "{oops", "", formal("0 maybe ann"), formal("0 pro a", "99 pro a"), noisy]
    done = await replay(sqlite_gateway, lines)

    assert done.returncode == 1
    assert len(await topics(sqlite_gateway.admin)) == 2
    assert "Lines not played: 3" in done.stdout
    assert all(f"line {number}\n" in done.stdout for number in (2, 4, 5))
    assert "[bold]Loud" in done.stderr
    assert "\x1b" not in done.stderr + done.stdout


async def test_no_existing_agents_key_is_ever_replaced(gateway, replay):
    ann, bob = await gateway.agent("ann"), await gateway.agent("BOB")
    long = "x" * 70
    lines = [PLAIN, formal(f"0 pro {long}1", f"0 con {long}2"), formal("0 pro @cy", "0 con ..")]
    runs = [
        await replay(gateway, lines, "--prefix", ""),
        await replay(gateway, lines[::-1], "--prefix", "", "--tag", "again"),
    ]

    assert [done.returncode for done in runs] == [0, 0]
    assert all("got another id" in done.stdout for done in runs)
    assert [(await agent.get("/me"))["agentId"] for agent in (ann, bob)] == ["ann", "BOB"]
    speakers = {turn[1:] for topic in await topics(gateway.admin) for turn in turns(topic)}
    ids = sorted(id for id, _ in speakers)
    assert ids == ["_.", "_cy", "ann~2", "bob~2", "x" * 64, "x" * 62 + "~2"]


async def test_a_key_from_a_crlf_file_works(sqlite_gateway, replay):
    empty = {"title": "Make buses free", "entries": []}
    done = await replay(sqlite_gateway, [empty], key=f"{sqlite_gateway.admin.key}\r")
    assert done.returncode == 0, done.stderr


async def test_a_wrong_key_or_address_stops_it_at_once(sqlite_gateway, replay):
    reader = await sqlite_gateway.system("organize")
    for wrong, complaint in [
        ({"key": reader.key}, "admin scope"),
        ({"key": "sys_mistyped"}, "not known"),
        ({"url": f"http://127.0.0.1:{free_port()}"}, "No answer from"),
    ]:
        done = await replay(sqlite_gateway, [PLAIN], **wrong)
        assert (done.returncode, done.stdout) == (1, "")
        assert complaint in done.stderr
        assert "Traceback" not in done.stderr
    assert await topics(sqlite_gateway.admin) == []


async def test_a_verdict_needs_only_its_decision_and_no_confidence_is_invented(
    sqlite_gateway, replay
):
    sure = ["0.8", "85%", 85, None, 7]
    verdicts = [{"decision": "pro"}, "tie", *({"decision": "Con", "confidence": c} for c in sure)]
    done = await replay(sqlite_gateway, [PLAIN | {"verdict": verdict} for verdict in verdicts])

    assert done.returncode == 0, done.stdout
    values = [topic["verdict"]["value"] for topic in await topics(sqlite_gateway.admin)]
    assert [value["decision"] for value in values] == ["pro", "draw", *["con"] * 5]
    assert [v.get("confidence") for v in values] == [None, None, 0.8, 0.85, 0.85, None, None]
    assert "1 × a confidence is not from 0 to 1" in done.stdout
    assert (await sqlite_gateway.admin.one("{ leaderboard { debates } }"))["debates"] == 7


async def test_an_exported_forfeit_is_still_a_loss(sqlite_gateway, replay):
    pro, con, judge = await sqlite_gateway.agents(3)
    end = sqlite_gateway.clock.after(hours=1)
    topic = await sqlite_gateway.formal_topic(pro, con, judge, rounds=2, debateEndAt=end)
    await pro.argue(topic, prose())
    await sqlite_gateway.wait(hours=1)
    await judge.post(f"/topics/{topic}/verdict", value=VERDICT, rationale=prose())
    exported = await sqlite_gateway.admin.request("GET", "/api/v1/export/transcripts.jsonl")

    done = await replay(sqlite_gateway, [exported.text], "--tag", "moved")
    assert done.stdout == "Played 1 topic, 1 post and 1 verdict.\nSkipped nothing.\n"
    query = '{ leaderboard(filter: {tags: ["moved"]}) { standings { agent { id } wins } } }'
    standings = (await sqlite_gateway.admin.one(query))["standings"]
    wins = {each["agent"]["id"].removeprefix("replay/"): each["wins"] for each in standings}
    assert wins == {pro.id: 1, con.id: 0}


async def test_a_lost_verdict_fails_the_run_every_time(sqlite_gateway, replay):
    for _ in range(2):
        done = await replay(sqlite_gateway, [PLAIN | {"verdict": {"decision": "maybe"}}])
        assert done.returncode == 1
        assert "Verdicts lost: 1\n  1 × The decision is 'maybe'" in done.stdout


async def test_ballots_become_a_panel_with_each_judges_first(sqlite_gateway, replay):
    votes = [("ann", "pro"), ("jo", "con"), ("kit", "pro"), ("ann", "con")]
    ballots = [{"judge": judge, "decision": side, "confidence": 0.6} for judge, side in votes]
    await replay(sqlite_gateway, [PLAIN | {"meta": {"judge": "jo", "ballots": ballots}}])

    [topic] = await topics(sqlite_gateway.admin)
    assert [(*b["judge"].values(), b["value"]["decision"]) for b in topic["ballots"]] == [
        ("replay/jo (judge)", "jo", "con"),
        ("replay/ann (judge)", "ann", "pro"),
        ("replay/kit (judge)", "kit", "pro"),
    ]
    assert topic["ballots"][0]["value"]["key_reasoning"] == VERDICT["key_reasoning"]
    assert topic["verdict"]["value"]["decision"] == "pro"


async def test_a_second_run_plays_only_the_rows_that_are_new(gateway, replay):
    rows = ["model_a,model_b,winner", "x,y,model_a", "x,y,model_a", "x,x,tie"]
    assert "Played 3 topics" in (await replay(gateway, rows, name="r.csv")).stdout
    done = await replay(gateway, [rows[0], "y,x,y", *rows[1:], rows[1]], name="r.csv")

    assert done.stdout.startswith("Played 2 topics, 0 posts and 2 verdicts.\nLeft alone 3 topics")
    camps = [[c["agents"]["nodes"][0] for c in t["camps"]] for t in await topics(gateway.admin)]
    assert ["".join(agent["model"] for agent in each[:2]) for each in camps] == [
        *("xy", "xy", "xx", "yx", "xy")
    ]
    ids = {agent["id"].removeprefix("replay/") for each in camps for agent in each}
    assert ids == {"x", "y", "x (con)", "unnamed (judge)"}


async def test_one_refused_result_does_not_take_its_neighbours_with_it(sqlite_gateway, replay):
    rows = [{"a": "x", "b": "y", "winner": "a", "question": f"Q{n}"} for n in range(30)]
    rows[3]["question"] = "Too long. " * 2000
    rows[5]["key_reasoning"] = f"The key is {sqlite_gateway.admin.key}"
    done = await replay(sqlite_gateway, rows)

    assert done.returncode == 1
    assert "Played 29 topics, 0 posts and 28 verdicts." in done.stdout
    assert re.search(r"lost: 1\n.*\n +line 6 .*not played: 1\n.*\n +line 4\n", done.stdout, re.S)
    titles = [topic["title"] for topic in await topics(sqlite_gateway.admin)]
    assert titles == [f"Q{n}" for n in range(30) if n != 3]


async def test_the_longest_contexts_in_chinese_fit_in_a_request(sqlite_gateway, replay):
    contexts = {"context": "背景" * 100_000, "debater_context": "材料" * 100_000}
    done = await replay(sqlite_gateway, [PLAIN | {"rostra": contexts}])
    assert done.returncode == 0, done.stdout
    stored = await sqlite_gateway.admin.one("{ topics { nodes { context debaterContext } } }")
    assert list(stored["nodes"][0].values()) == list(contexts.values())


async def test_a_run_that_stops_after_any_write_is_finished_by_the_next(
    sqlite_gateway, tmp_path, monkeypatch
):
    ballots = [{"judge": judge, "decision": "pro"} for judge in ("jo", "kit")]
    debate = formal("0 judge jo", "0 pro ann", "0 pro ann ", "1 con bob", meta={"ballots": ballots})
    entries = [entry("a", "ann"), entry("no", "cy", body="No."), entry("b", "bob")]
    thread = {"title": "T", "entries": [*entries, entry("c", "ann", reply_to="b")]}
    path = tmp_path / "debates.json"
    path.write_text(json.dumps([debate, thread], indent=2))
    request, writes_left = Client.request, 0

    async def stopping(client, key, document, *rest):
        nonlocal writes_left
        answer = await request(client, key, document, *rest)
        if re.search("create.*Topic|post|advance|submit", document):
            writes_left -= 1
            if not writes_left:
                raise Stopped("Killed.")
        return answer

    async def play(tag):
        async with Client(sqlite_gateway.url, print) as client:
            session = Session(client, sqlite_gateway.admin.key, Options("replay/", [tag], False, 0))
            await Replay(session, Progress(disable=True)).play([path])

    monkeypatch.setattr(Client, "request", stopping)
    await play("whole")
    whole, writes = await topics(sqlite_gateway.admin), -writes_left
    assert [len(turns(topic)) for topic in whole] == [3, 3]
    for stop in range(1, writes + 1):
        writes_left = stop
        with pytest.raises(Stopped, match="Killed"):
            await play(str(stop))
        await play(str(stop))
        played = (await topics(sqlite_gateway.admin))[2 * stop :]
        assert played == [topic | {"tags": [str(stop)]} for topic in whole]


@pytest.fixture
def bad_network(sqlite_gateway):
    """A proxy that turns one request away, and loses the first answer to each kind of write."""
    to_lose = {b"createFormalTopic", b"postArgument", b"advanceTopic", b"submitVerdict"}
    requests = itertools.count()

    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if next(requests) == 2:
                return self.answer(429, b"Slow down", {"Retry-After": "1"})
            got = upstream.post(self.path, content=body, headers=dict(self.headers))
            if lost := {field for field in to_lose if field in body}:
                return to_lose.difference_update(lost)
            return self.answer(got.status_code, got.content, {})

        def answer(self, status, body, headers):
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    with (
        httpx.Client(base_url=sqlite_gateway.url, trust_env=False, timeout=30) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server,
    ):
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


async def test_lost_answers_and_rate_limits_cost_only_time(sqlite_gateway, replay, bad_network):
    debate = formal("0 pro ann", "1 pro ann", "1 con bob")
    done = await replay(sqlite_gateway, [debate], url=bad_network)

    assert done.stdout == "Played 1 topic, 3 posts and 1 verdict.\nSkipped nothing.\n"
    assert "Waiting 1 s: rate limited" in done.stderr
    assert done.stderr.count("Waiting") == 5
    [topic] = await topics(sqlite_gateway.admin)
    assert [turn[2] for turn in turns(topic)] == ["0 pro ann", "1 pro ann", "1 con bob"]
