import pytest

from provediff.change import open_snapshot
from provediff.cli.app import run
from provediff.hooks.state import State
from provediff.hooks.worker import Checked
from provediff.toolchains import all_conventions
from tests.hooks.conversation import Conversation
from tests.library import Library
from tests.render.receipts import receipt


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("PROVEDIFF_STATE_DIR", str(tmp_path / "state"))
    homes = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "XDG_CONFIG_HOME")
    for name in (*homes, "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "PROVEDIFF_SKIP", "TRUSTBUT_SKIP"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def library(tmp_path):
    """On a main branch that exists nowhere else."""
    library = Library(tmp_path)
    library.git("checkout", "-q", "main")
    return library


@pytest.fixture
def state(library):
    return State(str(library.path.resolve()))


@pytest.fixture
def claude(library, capfd):
    return Conversation("claude", library.path, capfd)


class Verifier:
    """In place of the child process: gives `findings`, and keeps what it was asked."""

    def __init__(self):
        self.findings, self.witnesses, self.calls = [], (), []

    def __call__(self, seconds, folder, options):
        self.calls.append((seconds, options))
        return Checked(receipt(*self.findings, witnesses=self.witnesses))

    def changed_files(self, library):
        with open_snapshot(
            library.path, self.calls[-1][1], all_conventions().install_layout, may_be_empty=True
        ) as snapshot:
            return sorted(file.new_path or file.old_path for file in snapshot.change.files)


@pytest.fixture
def verifier(monkeypatch):
    verifier = Verifier()
    monkeypatch.setattr("provediff.hooks.checking.verify_within", verifier)
    return verifier


@pytest.fixture
def cli(library, monkeypatch, capfd):
    """Runs a command in the library, and gives its exit code and all that it printed."""
    monkeypatch.chdir(library.path)

    def call(*words):
        code = run(list(words))
        return code, "".join(capfd.readouterr())

    return call
