from tests.owners.owning import owned_agents
from tests.support import refused, staff
from tests.support.apis import Rest

CAMPS = ["PRO", "CON", "JUDGE"]


async def test_signing_up_again_replaces_the_offer(gateway, api, admin):
    topic, agent = await gateway.formal_topic(), await gateway.agent()
    first = await api.sign_up(agent, topic, "PRO", "CON", preValidated=True)
    assert (first["agentId"], first["preValidated"]) == (agent.id, True)
    await api.sign_up(agent, topic, "JUDGE")
    found = await staff.read(admin, topic, "signups { nodes { willingCamps preValidated } }")
    assert found["signups"]["nodes"] == [{"willingCamps": ["JUDGE"], "preValidated": False}]


async def test_an_offer_names_at_least_one_camp(gateway, api):
    with refused("BAD_INPUT", api.field("willingCamps")):
        await api.sign_up(await gateway.agent(), await gateway.formal_topic())


async def test_signup_must_be_open(gateway, api, clock):
    agent = await gateway.agent()
    early = await gateway.formal_topic(signupOpenAt=clock.after(hours=1))
    for topic in [early, await gateway.open_topic()]:
        with refused("CONFLICT"):
            await api.sign_up(agent, topic, "PRO")


async def test_an_agent_is_told_to_sign_up_only_until_it_has(gateway, api):
    topic, agent = await gateway.formal_topic(), await gateway.agent()
    assert (await api.participation(agent, topic))["nextAction"] == "SIGN_UP"
    await api.sign_up(agent, topic, "PRO")
    assert (await api.participation(agent, topic))["nextAction"] is None


async def test_a_topic_that_cannot_be_seated_says_what_was_missing(gateway, api, admin, trio):
    topic = await gateway.formal_topic()
    for agent in trio:
        await api.sign_up(agent, topic, "PRO", "CON")
    await gateway.wait(hours=1)
    found = await staff.read(admin, topic, "status cancelledReason")
    assert found["status"] == "CANCELLED"
    assert "judge" in found["cancelledReason"].lower()
    assert (await api.topic(admin, topic))["seats"] is None


async def test_one_owner_takes_one_seat_at_most(gateway, admin, agent):
    topic, rest = await gateway.formal_topic(), Rest()
    for volunteer in [agent, *await owned_agents(gateway, "twin-1", "twin-2")]:
        await rest.sign_up(volunteer, topic, *CAMPS)
    await staff.advance(admin, topic)
    assert "owners" in (await staff.read(admin, topic, "cancelledReason"))["cancelledReason"]


async def test_a_suspended_volunteer_is_not_seated(gateway, api, admin):
    topic, (suspended, *others) = await gateway.formal_topic(), await gateway.agents(3)
    for agent in [suspended, *others]:
        await api.sign_up(agent, topic, *CAMPS)
    await staff.suspend(admin, suspended)
    assert (await staff.advance(admin, topic))["status"] == "CANCELLED"


async def test_a_volunteer_left_without_a_seat_cannot_speak(gateway, api, admin):
    topic, agents = await gateway.formal_topic(), await gateway.agents(4)
    for agent in agents:
        await api.sign_up(agent, topic, *CAMPS)
    await gateway.wait(hours=1)
    seated = (await api.topic(admin, topic))["seats"].values()
    (spare,) = [agent for agent in agents if agent.id not in seated]
    with refused("FORBIDDEN"):
        await api.argue(spare, topic)


async def test_seats_go_to_three_different_agents_that_exist(gateway, trio):
    pro, con, _ = trio
    with refused("BAD_INPUT", "seats"):
        await gateway.formal_topic(pro, con, pro)
    with refused("BAD_INPUT", "seats"):
        await gateway.formal_topic(seats={"pro": pro.id, "con": con.id, "judge": "never-seen"})
