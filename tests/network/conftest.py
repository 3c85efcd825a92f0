import pytest

from tests.network.certificates import Certificates
from tests.support import ROOT, need


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture
def assets_dir():
    folder = ROOT / "docker/node_modules"
    need(folder.exists(), "`npm install` in docker")
    return folder
