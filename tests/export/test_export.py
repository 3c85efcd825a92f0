import csv
import io
import json
import re

import httpx
import pytest

from rostra.resolvers.export import batches
from rostra.resolvers.export.files import export
from rostra.resolvers.export.kinds import FileType, Kind
from rostra.resolvers.search.filters import TopicFilter
from tests.analytics.scenes import (
    debate,
    decide,
    panel_debate,
    speak,
    take_stance,
    with_models,
)
from tests.owners.owning import owned_agents
from tests.support import prose, refused, rostra, shared, staff, until

KINDS = ["debates", "arguments", "ballots", "stances", "transcripts"]
UNCOMPRESSED = {"Accept-Encoding": "identity"}  # or a long download would fit in the sockets


async def download(caller, name, **narrowed):
    response = await caller.request("GET", f"/api/v1/export/{name}", params=narrowed)
    assert response.status_code == 200, response.text
    return response.text


async def rows(caller, kind, **narrowed):
    return list(map(json.loads, (await download(caller, f"{kind}.jsonl", **narrowed)).splitlines()))


async def cells(caller, kind):
    return list(csv.DictReader(io.StringIO(await download(caller, f"{kind}.csv"), newline="")))


@pytest.fixture
def tiny_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CHARACTERS", 1000)


async def test_each_debate_argument_and_stance_is_one_row(gateway, tiny_batches):
    a, b, judge = await gateway.agents(3)
    says = ('Yes,\r\n"very"\u2028much.', "不。")
    formal = await debate(gateway, a, b, judge, "con", says=says, tags=["law"], tokensInput=7)
    opened = await gateway.open_topic()
    target = await a.argue(opened, prose(), camp="PRO")
    await debate(gateway, b, a, judge)
    stance = await take_stance(b, opened, "CON", "UNDECIDED", [target])

    first, second, third = await rows(gateway.anyone, "debates")
    expected = {"id": formal, "pro": a.id, "con": b.id, "judge": judge.id, "outcome": "con"}
    expected |= {"confidence": 0.8, "tags": ["law"], "con_chars": 2, "tokens_input": 7}
    assert first.items() >= expected.items()
    assert (second["arguments"], second["verdict"], second["tokens_input"]) == (5, None, None)
    posts = await rows(gateway.anyone, "arguments")
    assert [post["topic_id"] for post in posts] == [formal] * 2 + [opened] * 5 + [third["id"]] * 2
    assert [post["round"] for post in posts[2:7]] == [0, 0, 1, 2, 3]
    assert tuple(post["content"] for post in posts[:2]) == says
    [row] = await rows(gateway.anyone, "stances")
    assert (row["id"], row["previous_position"], row["position"]) == (stance, "con", "undecided")
    assert row["persuasive_argument_ids"] == [target]

    for kind in KINDS[:4]:
        for as_csv, as_json in zip(await cells(a, kind), await rows(a, kind), strict=True):
            assert list(as_csv) == list(as_json)
            for name, value in as_json.items():
                plain = value is None or isinstance(value, str)
                assert (as_csv[name] or None if plain else json.loads(as_csv[name])) == value
    assert staff.ids(await rows(a, "debates", tag="law", status="COMPLETED")) == [formal]
    assert await rows(a, "stances", format="FORMAL") == []


async def test_no_cell_is_one_that_a_spreadsheet_would_run(sqlite_gateway):
    gateway = sqlite_gateway
    pro, judge = [await gateway.agent(id) for id in ("=pro", "judge")]
    [con] = await owned_agents(gateway, "con")
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t1", "\r=1", " \n=1", "＝1"]
    topic = await gateway.formal_topic(pro, con, judge, rounds=5, title="=A1")
    for number, text in enumerate([*texts, 'a",=1\n=2']):
        await (pro, con)[number % 2].argue(topic, text)

    found = await cells(gateway.anyone, "arguments")
    assert [row["content"] for row in found] == [*(f"'{text}" for text in texts), 'a",=1\n=2']
    [row] = await cells(gateway.anyone, "debates")
    assert (row["title"], row["pro"], row["con"]) == ("'=A1", "'=pro", "'@con")
    assert [row["content"] for row in await rows(gateway.anyone, "arguments")][:-1] == texts


async def test_an_export_holds_only_what_its_caller_may_read(gateway):
    a, b, judge, outsider = await gateway.agents(4)
    await debate(gateway, a, b, judge, expectedOutcome="CON", metadata={"note": "for-staff"})
    private = await gateway.open_topic(
        title="for-members", visibility="PRIVATE", invite=[a.id, b.id]
    )
    await take_stance(a, private, "PRO", "CON", [await b.argue(private, prose(), camp="CON")])
    await a.argue(await gateway.formal_topic(a, b, judge, sealedRounds=1), "for-nobody")
    await a.argue(await gateway.open_topic(moderation="MANUAL"), prose() + "for-nobody", camp="PRO")
    removed = await a.argue(await gateway.formal_topic(a, b, judge), "for-nobody")
    await staff.reject(gateway.admin, {"id": removed})
    await staff.redact(gateway.admin, await debate(gateway, a, b, judge, value=blunt("for-nobody")))

    for caller, secrets in [
        (gateway.anyone, set()),
        (outsider, set()),
        (a, {private, "for-members"}),
        (gateway.admin, {private, "for-members", "for-staff"}),
    ]:
        text = "".join([await download(caller, f"{kind}.jsonl") for kind in KINDS])
        marks = (private, "for-members", "for-staff", "for-nobody")
        assert {mark for mark in marks if mark in text} == secrets
        truth = "con" if caller is gateway.admin else None
        assert (await rows(caller, "debates"))[0]["expected_outcome"] == truth
        assert (await rows(caller, "transcripts"))[0]["meta"]["correct_camp"] == truth


async def test_panels_models_and_tokens_are_exported(gateway):
    pro, con, chair, second, late = await with_models(gateway, "big", "small", "m1", None, "m3")
    seats = {"pro": pro.id, "con": con.id, "judge": chair.id, "panel": [second.id]}
    terms = {"speakingOrder": "PRO_FIRST", "tokenBudget": 5000, "externalId": "run/1"}
    topic = await gateway.formal_topic(seats=seats, rounds=1, **terms)
    await speak(gateway, topic, (pro, con), ("Yes.", "No."), tokensInput=10)
    await decide(second, topic, "con", 0.6)
    assert await rows(second, "ballots") == []
    assert (await rows(second, "transcripts"))[0]["meta"]["ballots"] == []
    await decide(chair, topic, "pro", tokensInput=100)
    add = "mutation ($id: ID!, $ids: [ID!]!) { addJudges(topicId: $id, agentIds: $ids) { id } }"
    await gateway.admin.one(add, id=topic, ids=[late.id])
    await decide(late, topic, "draw")
    timed = {"debateEndAt": gateway.clock.after(hours=1)}
    await debate(gateway, pro, con, chair, "pro", says=(None, "No."), **timed)

    row, forfeited = await rows(gateway.admin, "debates")
    expected = {"panel": [second.id, late.id], "pro_model": "big", "con_model": "small"}
    expected |= {"pro_score": 0.5, "forfeit": None, "tokens_input": 120, "last_speaker": "con"}
    expected |= {"speaking_order": "pro_first", "token_budget": 5000, "external_id": "run/1"}
    assert row.items() >= expected.items()
    assert (forfeited["outcome"], forfeited["pro_score"], forfeited["forfeit"]) == ("pro", 0, "pro")
    assert [post["tokens_input"] for post in await rows(pro, "arguments")] == [10, 10, None]
    ballots = await rows(gateway.admin, "ballots", externalId="run/1")
    assert [(b["judge"], b["judge_model"], b["outcome"], b["confidence"]) for b in ballots] == [
        (chair.id, "m1", "pro", 0.8),
        (second.id, None, "con", 0.6),
        (late.id, "m3", "draw", 0.8),
    ]
    transcript, _ = await rows(pro, "transcripts")
    cast = transcript["meta"]["ballots"]
    assert [(each["decision"], "late" in each["rostra"]) for each in cast] == [
        ("pro", False),
        ("con", False),
        ("draw", True),
    ]
    models = {pro.id: "big", con.id: "small", chair.id: "m1", late.id: "m3"}
    assert transcript["rostra"].items() >= {"models": models, "tokens_input": 100}.items()
    assert await rows(pro, "ballots", decidedAfter=gateway.clock.after(seconds=1)) == []


async def test_contexts_and_external_ids_go_only_to_those_who_may_read_them(sqlite_gateway):
    gateway = sqlite_gateway
    pro, con, judge = await gateway.agents(3)
    texts = {"context": "for-all", "debaterContext": "for-debaters", "externalId": "for-creator"}
    await debate(gateway, pro, con, judge, metadata={"note": "for-staff"}, **texts)

    for caller, allowed in [
        (gateway.anyone, set()),
        (judge, set()),
        (await gateway.confined(), set()),
        (con, {"for-debaters"}),
        (await gateway.system("read"), {"for-debaters", "for-staff"}),
        (gateway.admin, {"for-debaters", "for-staff", "for-creator"}),
    ]:
        text = "".join([await download(caller, f"{kind}.jsonl") for kind in KINDS])
        assert set(re.findall(r"for-\w+", text)) == {"for-all", *allowed}


async def test_the_size_of_a_batch_changes_nothing_in_a_file(gateway, monkeypatch):
    a, b, x, y = await gateway.agents(4)
    await gateway.formal_topic(summary=prose() * 20)
    await panel_debate(gateway, a, b, {x: "pro", y: "con"}, says=(prose() * 9, "不。"))
    await debate(gateway, a, b, x, visibility="PRIVATE")
    replied = await gateway.formal_topic(a, b, x, context=prose() * 9)
    await b.argue(replied, "No.", replyToId=await a.argue(replied, "Yes."))
    opened = await gateway.open_topic()
    await take_stance(a, opened, "PRO", "CON", [await b.argue(opened, prose(), camp="CON")])

    whole = [await download(gateway.anyone, f"{kind}.jsonl") for kind in KINDS]
    assert [len(text.splitlines()) for text in whole] == [4, 9, 2, 1, 3]
    for characters in (1, 1500, 5000):
        monkeypatch.setattr(batches, "BATCH_CHARACTERS", characters)
        assert [await download(gateway.anyone, f"{kind}.jsonl") for kind in KINDS] == whole


async def test_topics_of_uneven_sizes_come_once_each_and_in_order(sqlite_gateway, monkeypatch):
    gateway, agents = sqlite_gateway, await sqlite_gateway.agents(3)
    topics = [await gateway.formal_topic(*agents) for _ in range(30)]
    posts = [
        await agents[0].argue(topic, prose() * (60 if number in (2, 11, 12, 20) else 1))
        for number, topic in enumerate(topics)
    ]
    monkeypatch.setattr(batches, "BATCH_CHARACTERS", 4000)
    lines = (await download(gateway.anyone, "arguments.jsonl")).splitlines()
    assert [json.loads(line)["id"] for line in lines] == posts

    async with gateway.app.gateway.context() as ctx:
        pieces = export(ctx, TopicFilter(), Kind.ARGUMENTS, FileType.JSONL)
        await anext(pieces)
        await pieces.aclose()
    assert gateway.app.gateway.database.pools["requests"].in_use == 0


async def test_a_byte_order_mark_is_there_only_when_asked_for(sqlite_gateway):
    anyone = sqlite_gateway.anyone
    await sqlite_gateway.open_topic(title="公交车应当免费")
    plain, marked = [
        (await anyone.request("GET", f"/api/v1/export/debates.csv{query}")).content
        for query in ("", "?bom=true")
    ]
    assert plain.startswith(b"id,title,")
    assert marked == b"\xef\xbb\xbf" + plain
    with refused("BAD_INPUT", "CSV"):
        await anyone.get("/export/debates.jsonl", bom="true")


def blunt(reason):
    return {"decision": "pro", "confidence": 1, "key_reasoning": reason}


async def test_a_bad_request_is_refused_before_anything_is_sent(sqlite_gateway):
    anyone = sqlite_gateway.anyone
    with refused("BAD_INPUT", "createdAfter", "offset"):
        await anyone.get("/export/debates.csv", createdAfter="2030-01-01T00:00")
    for mistyped in ["tags", "agent_id", "judge"]:
        with refused("BAD_INPUT", mistyped):
            await anyone.get("/export/debates.csv", **{mistyped: "run-7"})
    for digits in ["2030", "20300101"]:  # neither is a count of seconds since 1970
        with refused("BAD_INPUT", "createdBefore"):
            await anyone.get("/export/debates.csv", createdBefore=digits)
    with refused("BAD_INPUT", "jsonl"):
        await anyone.get("/export/transcripts.csv")
    with refused("BAD_INPUT", "debates"):
        await anyone.get("/export/votes.csv")
    assert (await download(anyone, "stances.csv")).startswith("id,topic_id,")
    assert await download(anyone, "debates.jsonl") == ""


@pytest.fixture
async def long_debate(sqlite_gateway):
    """Its 16 MB are more than the sockets between server and client can hold."""
    pro, con, judge = await sqlite_gateway.agents(3)
    topic = await sqlite_gateway.formal_topic(pro, con, judge, rounds=20)
    for number in range(40):
        await (pro, con)[number % 2].argue(topic, "🐍" * 100_000)
    return topic


async def test_a_stalled_download_holds_no_connection_and_sees_access_end(
    sqlite_gateway, long_debate, caplog
):
    gateway, path = sqlite_gateway, "/api/v1/export/arguments.jsonl"
    agent = await gateway.agent()
    async with gateway.http.stream("GET", path, headers=agent.headers | UNCOMPRESSED) as response:
        await staff.revoke(gateway.admin, agent)
        with pytest.raises(httpx.RemoteProtocolError):
            await response.aread()
    assert "Traceback" not in caplog.text
    async with gateway.http.stream("GET", path, headers=UNCOMPRESSED) as response:
        await until(lambda: gateway.app.gateway.database.pools["requests"].in_use == 0)
        await staff.set_visibility(gateway.admin, long_debate, "PRIVATE")
        assert 0 < len((await response.aread()).splitlines()) < 40


async def test_a_long_transcript_goes_in_pieces_and_never_looks_whole_if_cut(
    sqlite_gateway, long_debate
):
    gateway, path = sqlite_gateway, "/api/v1/export/transcripts.jsonl"
    async with gateway.app.gateway.context() as ctx:
        pieces = export(ctx, TopicFilter(), Kind.TRANSCRIPTS, FileType.JSONL)
        sizes = [len(piece) async for piece in pieces]
    assert sum(sizes) > 16_000_000 and max(sizes) < 1_000_000

    async with gateway.http.stream("GET", path, headers=UNCOMPRESSED) as response:
        await staff.set_visibility(gateway.admin, long_debate, "PRIVATE")
        with pytest.raises(httpx.RemoteProtocolError):
            await response.aread()


async def test_the_command_writes_what_the_api_sends(gateway, storage, tmp_path):
    a, b, judge = await gateway.agents(3)
    await debate(gateway, a, b, judge, says=("是。", "No."), tags=["law"])
    await debate(gateway, a, b, judge, visibility="PRIVATE", tags=["law"])
    await debate(gateway, a, b, judge)

    path = tmp_path / "out.csv"
    done = await rostra("export", "arguments", "--tag", "law", "-o", path, **storage)
    assert done.returncode == 0, done.stderr
    expected = (await download(gateway.admin, "arguments.csv", tag="law")).encode()
    assert path.read_bytes() == expected
    done = await rostra("export", "--public", **storage)
    assert done.stdout == await download(gateway.anyone, "transcripts.jsonl")
    done = await rostra("export", "transcripts", "-o", path, **storage)
    assert (done.returncode, path.read_bytes()) == (1, expected)


async def play(path, gateway):
    done = await rostra(
        "replay", path, "--url", gateway.url, "--key", gateway.admin.key, "--prefix=", "--public"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


async def assert_round_trip(source, empty, folder):
    path = folder / "export.jsonl"
    path.write_text(await download(source.admin, "transcripts.jsonl"), encoding="utf-8")
    account = await play(path, empty)
    assert "Skipped nothing." in account
    assert "Assumed" not in account
    before, after = [without_ids(await rows(g.admin, "transcripts")) for g in (source, empty)]
    assert after == before
    return after


def without_ids(transcripts):
    for transcript in transcripts:
        del transcript["rostra"]["topic_id"]
        places = {entry["id"]: n for n, entry in enumerate(transcript.get("entries", ()))}
        for entry in transcript.get("entries", ()):
            entry |= {"id": places[entry["id"]], "reply_to": places.get(entry["reply_to"])}
    return transcripts


async def test_export_replay_and_export_again_loses_nothing(launch, mysql, sqlite, tmp_path):
    source, empty = await launch(mysql), await launch(sqlite)
    a, b, judge = await source.agents(3)
    await staff.add_schema(source.admin, "score", {"points": "number 0..10"})
    more = {"proClaim": "Yes", "tags": ["law"], "metadata": {"run": 1}, "expectedOutcome": "DRAW"}
    await debate(source, a, b, judge, "draw", tokensInput=9, tokensOutput=2, **more)
    await debate(source, a, b, judge, verdictSchemaId="score", value={"points": 7.5})
    await debate(source, a, b, judge, says=(None, None), visibility="PRIVATE")

    gappy = await source.formal_topic(a, b, judge, rounds=4)
    await staff.advance(source.admin, gappy)
    question = await judge.argue(gappy, "Well?")
    cited = [{"label": "Audit", "url": "https://example.org/audit"}]
    await b.argue(gappy, " 不。\r\n", replyToId=question, sources=cited)
    for _ in range(3):
        await staff.advance(source.admin, gappy)
    await decide(judge, gappy)

    await a.argue(await source.formal_topic(a, b, judge), "Still going.")
    await staff.cancel(source.admin, await source.formal_topic(a, b, judge))
    await source.formal_topic()
    opened = await source.open_topic(judge=judge.id, visibility="PRIVATE", invite=[a.id, b.id])
    await take_stance(a, opened, "PRO", "CON", [await b.argue(opened, prose(), camp="CON")])
    await decide(judge, opened)

    assert len(await assert_round_trip(source, empty, tmp_path)) == 7
    assert len(await rows(empty.anyone, "transcripts")) == 5
    assert await rows(empty.admin, "stances") == []


async def test_real_debates_make_the_round_trip(launch, sqlite, tmp_path):
    source, empty = await launch(sqlite), await launch({"data_dir": tmp_path / "empty"})
    path = shared("data/formal-llm.jsonl")
    await play(path, source)

    copies = await assert_round_trip(source, empty, tmp_path)
    for original, copy in zip(map(json.loads, path.read_bytes().splitlines()), copies, strict=True):
        assert copy["turns"] == original["turns"]
        assert copy["meta"]["ballots"][0]["rostra"]["value"] == original["verdict"]
