import pytest
from strawberry.extensions import SchemaExtension


@pytest.fixture(params=["own", "strawberry"])
def executor(request):
    """Gives a gateway that runs every operation on one executor or the other."""

    def choose(gateway):
        gateway.app.gateway.extensions = [SchemaExtension] if request.param != "own" else []
        return gateway

    return choose
