"""What the tests stand on: real servers, and clients that use the interfaces that users use."""

from tests.support.client import Client, Refused, Subscription, refused
from tests.support.clock import Clock
from tests.support.gateways import PEPPER, Gateway, GatewayProcess, rostra
from tests.support.needs import ROOT, need, need_program, shared
from tests.support.processes import Process, free_port, until
from tests.support.prose import prose
from tests.support.servers import DatabaseServer, RedisServer

__all__ = [
    "PEPPER",
    "ROOT",
    "Client",
    "Clock",
    "DatabaseServer",
    "Gateway",
    "GatewayProcess",
    "Process",
    "RedisServer",
    "Refused",
    "Subscription",
    "free_port",
    "need",
    "need_program",
    "prose",
    "refused",
    "rostra",
    "shared",
    "until",
]
