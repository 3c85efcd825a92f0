"""No caller takes another's agent, and a confined key keeps to its own topics."""

from itertools import product
from uuid import uuid4

from tests.owners.owning import owned_agents
from tests.support import Client, refused, rostra, staff
from tests.support.apis import GraphQL
from tests.support.scenes import argue_round


async def test_owners_and_the_operator_cannot_take_each_others_ids(gateway, admin):
    (theirs,) = await owned_agents(gateway, "heron")
    assert (theirs.id, (await gateway.agent("heron")).id) == ("@heron", "heron")
    for bad in ("@wren", ".", ".."):
        with refused("BAD_INPUT", "agentId"):
            await gateway.agent(bad)
    with refused("CONFLICT", "ownersAgent"):
        await gateway.agent(theirs.id)
    await theirs.get("/me")
    issued = await staff.issue_key(admin, theirs.id, ownersAgent=True)
    assert (await gateway.client(issued["key"]).get("/me"))["agentId"] == "@heron"


async def test_a_managed_agent_is_given_a_new_key_only_by_its_manager(gateway, admin, agent):
    other, name = await gateway.system("admin"), str(uuid4())
    first = await staff.issue_key(admin, name, managedBy="winter", model="small")
    for caller, agent_id, run in [
        (other, name, "winter"),
        (admin, name, "spring"),
        (admin, agent.id, "winter"),
    ]:
        with refused("CONFLICT"):
            await staff.issue_key(caller, agent_id, managedBy=run)
    await gateway.client(first["key"]).get("/me")
    assert (await staff.issue_key(admin, name, managedBy="winter"))["agent"]["model"] == "small"


async def test_a_stale_page_cannot_end_a_newer_key(gateway, admin, anyone):
    seen = (await staff.issue_key(admin, name := str(uuid4())))["agent"]["keyId"]
    newer = await staff.issue_key(admin, name, fromKeyId=seen)
    with refused("CONFLICT"):
        await staff.issue_key(admin, name, fromKeyId=seen)
    with refused("CONFLICT"):
        await admin.one(
            f'mutation {{ revokeAgentKey(agentId: "{name}", fromKeyId: "{seen}") {{ id }} }}'
        )
    itself = await gateway.client(newer["key"]).one("{ viewer { agent { keyId hasOwner } } }")
    assert itself["agent"] == {"keyId": None, "hasOwner": None}


async def test_a_kept_answer_shows_a_key_issued_after_a_revocation(admin, agent):
    query = f'{{ agent(id: "{agent.id}") {{ keyId }} }}'
    await staff.revoke(admin, agent)
    assert await admin.one(query) == {"keyId": ""}
    issued = await staff.issue_key(admin, agent.id)
    assert await admin.one(query) == {"keyId": issued["agent"]["keyId"]}


async def test_a_moderator_finds_and_renames_an_agent(gateway, admin, anyone):
    (agent,) = await owned_agents(gateway, "Finch-7")
    await staff.rename(admin, agent, "Rude 辩手")
    await staff.suspend(admin, agent, wholeOwner=True)
    query = (
        "query ($text: String) { agents(search: $text) { nodes { name hasOwner ownerSuspended } } }"
    )
    for text in ("finch-7", " rude ", "E 辩"):
        assert (await admin.one(query, text=text))["nodes"] == [
            {"name": "Rude 辩手", "hasOwner": True, "ownerSuspended": True}
        ]
        assert (await anyone.one(query, text=text))["nodes"] == []
    assert (await admin.one(query, text="%"))["nodes"] == []


async def test_on_other_topics_a_confined_key_is_an_anonymous_reader(gateway, admin, anyone, trio):
    api, confined, tag = GraphQL(), await gateway.confined(), str(uuid4())
    notes = {
        "tags": [tag],
        "metadata": {"a": 1},
        "expectedOutcome": "PRO",
        "debaterContext": "Zebra.",
        "rounds": 1,
    }

    async def debate(speakers, **fields):
        topic = await gateway.formal_topic(*speakers, **notes, **fields)
        await argue_round(api, topic, *speakers[:2])
        await api.judge(speakers[2], topic)
        return topic

    async def answers(caller):
        query = """query ($f: TopicFilter) {
          topics(filter: $f) { nodes {
            id metadata expectedOutcome debaterContext audit { createdBy }
            shareLinks { id } members { id }
          } }
          judges(filter: $f) { overall { accuracy { sample } brierScore { sample } } }
          leaderboard(filter: $f) { debates }
          agents(first: 1000) { totalCount }
        }"""
        paths = [f"/api/v1/export/{kind}.jsonl?tag={tag}" for kind in ("debates", "transcripts")]
        files = [(await caller.request("GET", path)).text for path in paths]
        return await caller.graphql(query, f={"tags": [tag]}), files

    public = await debate(trio)
    await debate(await gateway.agents(3), visibility="PRIVATE")
    link = await staff.share(admin, public)
    assert await answers(confined) == await answers(anyone)
    for attempt in (staff.delete(confined, public), staff.share(confined, public)):
        with refused("FORBIDDEN"):
            await attempt
    with refused("NOT_FOUND"):
        await staff.unshare(confined, link)
    assert (await confined.request("GET", "/metrics")).status_code == 403

    own = await debate(trio, by=confined, visibility="PRIVATE")
    renewed = await gateway.confined(confined.id)
    found, _ = await answers(renewed)
    assert [(t["id"], t["debaterContext"]) for t in found["topics"]["nodes"]] == [
        (own, "Zebra."),
        (public, None),
    ]
    assert found["judges"]["overall"]["accuracy"] == {"sample": 1}
    await staff.unshare(renewed, await staff.share(renewed, own))
    assert await staff.delete(renewed, own) == own


async def test_a_confined_key_cannot_seat_an_owners_or_a_runs_agent_that_it_does_not_know(
    gateway, admin, trio
):
    confined, (owned,) = await gateway.confined(), await owned_agents(gateway, str(uuid4()))
    issued = await staff.issue_key(admin, name := str(uuid4()), managedBy="winter")
    managed, nobody = Client(gateway.http, issued["key"], name), Client(gateway.http, None, "none")
    await gateway.formal_topic(owned, managed, trio[2], visibility="PRIVATE")
    own = await gateway.formal_topic(*trio, by=confined)
    attempts = [
        lambda agent: gateway.formal_topic(agent, *trio[1:], by=confined),
        lambda agent: gateway.formal_topic(*trio, agent, by=confined),
        lambda agent: gateway.open_topic(judge=agent.id, by=confined),
        lambda agent: gateway.open_topic(invite=[agent.id], by=confined),
        lambda agent: staff.invite(confined, own, agent),
        lambda agent: staff.add_judges(confined, own, agent),
    ]
    for attempt, agent in product(attempts, (owned, managed, nobody)):
        with refused("BAD_INPUT", f"There is no agent {agent.id!r} that this key may name."):
            await attempt(agent)
    await gateway.formal_topic(owned, managed, trio[2])
    for attempt, agent in product(attempts, (owned, managed)):
        await attempt(agent)


async def test_a_confined_key_can_neither_moderate_nor_administer(gateway):
    for scope in ("moderate", "admin"):
        done = await rostra(
            "keys", "issue-system", "x", "--own-topics", "--scope", scope, **gateway.settings
        )
        assert (done.returncode, done.stdout) == (1, "")
        assert "only read and organize" in done.stderr


async def test_a_replacement_stays_confined_unless_told(gateway):
    name = str(uuid4())
    for options, confined in [(("--own-topics",), True), ((), True), (("--all-topics",), False)]:
        done = await rostra("keys", "issue-system", name, *options, **gateway.settings)
        query = "{ viewer { ownTopics scopes } }"
        viewer = await gateway.client(done.stdout.strip()).one(query)
        assert (viewer["ownTopics"], "ORGANIZE" in viewer["scopes"]) == (confined, confined)
