"""`rostra debate`."""

import re

from tests.runner.conftest import finish, topics
from tests.runner.endpoint import SECRET_THOUGHT, out_of_quota

QUESTION = "Should buses be free?"


async def test_one_command_goes_from_a_question_to_a_verdict(tmp_path, launch, endpoint, start):
    endpoint.quirks["m"] = {"thinks", "refuses json_schema", "insists on alternation"}
    endpoint.script["m"] = ["\x1b[2J[bold]Loud[/bold]\nand long."]
    folder = tmp_path / "new"
    done = await finish(await start("debate", QUESTION, "--model", "m", data_dir=folder))

    assert done.status == 0, done.err
    order = ["1, pro", "1, con", "2, con", "2, pro", "3, pro", "3, con"]
    assert re.findall(r"Round (.+): m", done.out) == order
    assert done.out.endswith("Judge m: draw, confidence 75%\nReasons.\n\nVerdict: a draw\n")
    assert "[bold]Loud[/bold]\nand long." in done.out
    assert "\x1b" not in done.out and SECRET_THOUGHT not in done.out
    assert "It took 770 tokens." in done.err
    id, token = re.search(
        r"live: http://127\.0\.0\.1:\d+/topics/(.+)#share=(.+)", done.err
    ).groups()
    gateway = await launch({"data_dir": folder})
    assert (await gateway.client(token).get(f"/topics/{id}"))["title"] == QUESTION
    assert (await gateway.anyone.get("/topics"))["topics"] == []


async def test_a_failed_debate_is_resumed_and_a_finished_one_held_again(
    sqlite_gateway, tmp_path, endpoint, plan, start
):
    (tmp_path / "notes.txt").write_text("Fares pay for a tenth of it.")
    command = (
        *("debate", QUESTION, "--rounds", 1, "--context", tmp_path / "notes.txt"),
        *("--pro", "weak-1", "--con", "strong-9", "--judge", "referee", "--judge", "umpire"),
        *("--models", plan(models={"referee": {"model": "its-real-name"}})),
        *("--url", sqlite_gateway.url),
    )

    async def debate():
        return await finish(await start(*command, key=sqlite_gateway.admin.key))

    endpoint.script["umpire"] = ["No verdict.", out_of_quota()]
    failed = await debate()
    assert failed.status == 1
    assert "umpire 2: out of quota" in failed.err and "same command" in failed.err
    done = await debate()
    assert done.out.count("Strength") == 2
    assert "Judge its-real-name: con" in done.out
    assert done.out.endswith("Verdict: con wins (con 2)\n")
    assert endpoint.calls == 5
    assert "It took 550 tokens." in done.err
    assert all("a tenth of it" in str(each) for each in endpoint.requests)
    await debate()
    assert [topic["status"] for topic in await topics(sqlite_gateway)] == ["COMPLETED"] * 2
