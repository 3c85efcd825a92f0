"""Where a webhook may connect: as a pure function, and against a receiver on loopback."""

import ssl
from ipaddress import ip_address, ip_network

import pytest
import trustme

from rostra.resolvers.events.addresses import may_reach
from tests.support import prose, refused
from tests.webhooks import hooks

PUBLIC = "8.8.8.8 100.128.0.1 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808"
NOT_PUBLIC = """0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.169.254 172.16.0.1
    192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2001::1
    2001:db8::1 2002:a00:1:: fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1"""


def reachable(addresses, *allowed):
    networks = [ip_network(network) for network in allowed]
    return [each for each in addresses.split() if may_reach(ip_address(each), networks)]


def test_only_public_addresses_are_reached_by_default():
    assert reachable(PUBLIC) == PUBLIC.split()
    assert reachable(NOT_PUBLIC) == []


def test_an_allowed_network_adds_its_own_addresses_alone():
    assert reachable(PUBLIC, "10.0.0.0/8") == PUBLIC.split()
    assert reachable(NOT_PUBLIC, "10.0.0.0/8") == ["10.0.0.1", "::ffff:10.0.0.1", "2002:a00:1::"]
    assert reachable(NOT_PUBLIC, "fc00::/7", "::1") == ["::1", "fc00::1", "fd00:ec2::254"]


async def test_loopback_is_refused_however_it_is_written(sqlite, launch, receiver):
    gateway = await launch(sqlite)
    for host in ["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "[::ffff:127.0.0.1]", "[::1]"]:
        with refused("BAD_INPUT", "url", "ROSTRA_WEBHOOK_NETWORKS"):
            await hooks.create(gateway.admin, receiver, url=receiver.url(host=host))

    named = await hooks.create(gateway.admin, receiver, url=receiver.url(host="localhost"))
    await (await gateway.agent()).argue(await gateway.open_topic(), prose(), camp="PRO")
    assert "ROSTRA_WEBHOOK_NETWORKS" in (await named.fails())["lastError"]
    assert receiver.attempts == []


async def test_a_stored_address_is_judged_again_at_each_connection(sqlite, launch, receiver):
    allowing = await launch(sqlite, **hooks.LOOPBACK)
    hook = await hooks.create(allowing.admin, receiver)
    await allowing.stop()
    gateway = await launch(sqlite)
    hook.caller = gateway.admin
    await (await gateway.agent()).argue(await gateway.open_topic(), prose(), camp="PRO")
    assert "ROSTRA_WEBHOOK_NETWORKS" in (await hook.fails())["lastError"]
    assert receiver.attempts == []


@pytest.mark.parametrize("trusted", [True, False])
async def test_https_needs_a_trusted_certificate(sqlite, spawn, stack, tmp_path, trusted):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(tls)
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    receiver = await stack.enter_async_context(hooks.Receiver(tls))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        gateway = await spawn(sqlite, **hooks.LOOPBACK)
    hook = await hooks.create(gateway.admin, receiver, url=receiver.url(host="localhost"))
    post = await (await gateway.agent()).argue(await gateway.open_topic(), prose(), camp="PRO")
    if trusted:
        assert await hook.ids(1) == [post]
    else:
        assert "certificate" in (await hook.fails())["lastError"]
        assert receiver.attempts == []
