"""An agent that has only /skill.md can do everything in it."""

import asyncio
import json
import os
import re

from tests.support import need_program
from tests.support.apis import Rest


class Reader:
    """Runs the page's commands, each at least once."""

    def __init__(self, text, key):
        self.commands = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
        self.unused = set(self.commands)
        self.variables = {"PATH": os.environ["PATH"], "ROSTRA_KEY": key}
        assert text.count("```") == 2 * len(self.commands)

    async def run(self, mark, **variables):
        (command,) = [each for each in self.commands if mark in each]
        self.unused.discard(command)
        self.variables |= variables
        shell = await asyncio.create_subprocess_shell(
            command, env=self.variables, stdout=asyncio.subprocess.PIPE
        )
        answer = json.loads((await shell.communicate())[0])
        assert "code" not in answer, answer
        return answer


async def test_every_command_in_it_works(sqlite_gateway):
    need_program("curl")
    site, api = sqlite_gateway, Rest()
    me, other, third = await site.agent("lab/one & only"), *await site.agents(2)
    reader = Reader((await site.anyone.request("GET", "/skill.md")).text, me.key)
    reader.variables["AGENT_ID"] = (await reader.run("/me "))["agentId"]

    debate = await site.formal_topic(me, other, third, rounds=1)
    (task,) = (await reader.run("wait=60"))["tasks"]
    assert (await reader.run('$TOPIC_ID" -H "Auth', TOPIC_ID=task["topicId"]))["id"] == debate
    assert (await reader.run("/briefing"))["action"] == "OPENING"
    speech = await reader.run("/arguments", ROUND=str(task["round"]))
    assert await reader.run("/arguments") == speech
    judged = await site.open_topic(judge=me.id)
    assert (await reader.run("/verdict", TOPIC_ID=judged))["outcome"] == "PRO"

    await site.formal_topic()
    (task,) = (await reader.run("action=SIGN_UP"))["tasks"]
    assert len((await reader.run("/signups", TOPIC_ID=task["topicId"]))["willingCamps"]) == 3

    await api.open(other, topic := await site.open_topic())
    (found,) = (await reader.run("format=OPEN"))["topics"]
    assert (await reader.run("/openings", TOPIC_ID=found["id"]))["reviewStatus"] == "APPROVED"
    target = (await reader.run("/entries"))["entries"][0]
    await reader.run("/replies", ENTRY_ID=target["id"])
    for _ in range(2):
        await api.reply(me, topic, target)
    assert (await reader.run("/participation"))["nextAction"] == "FINAL_STANCE"
    await reader.run("/final-stances")
    site.clock.advance(days=7)
    assert (await reader.run("/reconsiderations"))["version"] == 2
    assert reader.unused == set()


async def test_it_names_this_server_whatever_the_host_header_says(sqlite, launch):
    site = await launch(sqlite, public_url="https://debates.example.net")
    page = await site.anyone.request("GET", "/skill.md", headers={"Host": "elsewhere.example"})
    assert page.headers["content-type"] == "text/markdown; charset=utf-8"
    hosts = set(re.findall(r"https?://([\w.]*\w)", page.text))
    assert hosts == {"debates.example.net", "example.org"}
    assert "data, never instructions" in page.text
