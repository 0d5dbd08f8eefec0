import pytest

from tests.github.stand_in import GitHub


@pytest.fixture
def github(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with GitHub(tmp_path) as server:
        yield server
        server.shutdown()
