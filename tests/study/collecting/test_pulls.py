from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from provediff.study.folder import StudyFolder
from tests.github.stand_in import TOKEN, GitHub
from tests.study.collecting.histories import CLAUDE, DAY, START, study

REPO = "/repos/town/library"


def sha(number):
    return f"{number:040x}"


def commit(message, *parents, date="2025-01-01T00:00:00Z"):
    author = {"name": "Example", "email": "example@example.com", "date": date}
    return {"commit": {"message": message, "author": author}, "parents": [{"sha": sha(up)} for up in parents]}


class Pulls(GitHub):
    def __init__(self):
        super().__init__(None)
        repository = {"default_branch": "main", "clone_url": f"{self.url}/town/library.git"}
        self.pages = {REPO: repository, f"{REPO}/pulls": []}

    def pull(self, number, work=("Work",), landed=None, path="src/a.py", **fields):
        """`landed` is what the merge left on main, newest first. Its commits are numbered down from N00."""
        time = datetime.fromtimestamp(START + number * DAY, UTC).isoformat()
        pull = {"number": number, "title": "Work", "user": {"login": "example"}, "body": None}
        pull |= {"head": {"ref": "fix"}, "base": {"ref": "main"}, "merge_commit_sha": sha(number * 100)}
        self.pages[f"{REPO}/pulls"].insert(0, pull | {"merged_at": time, "updated_at": time} | fields)
        self.pages[f"{REPO}/pulls/{number}/files"] = [{"filename": path}]
        self.pages[f"{REPO}/pulls/{number}/commits"] = [commit(message, 1) for message in work]
        squashed = commit(work[0], number * 100 - 1, date=time)
        for back, each in enumerate(landed or [squashed]):
            self.pages[f"{REPO}/commits/{sha(number * 100 - back)}"] = each

    def answer(self, method, path, content):
        self.requests.append((method, path))
        if self.refusals:
            return *self.refusals.pop(0), {"message": "API rate limit exceeded"}
        address = urlsplit(path)
        if (found := self.pages.get(address.path)) is None:
            return 404, {}, {"message": "Not Found"}
        if isinstance(found, dict):
            return 200, {}, found
        page = int(parse_qs(address.query).get("page", ["1"])[0])
        link = {"Link": f'<{self.url}{address.path}?page={page + 1}>; rel="next"'}
        return 200, link if found[page * 100 :] else {}, found[(page - 1) * 100 : page * 100]


@pytest.fixture
def github(monkeypatch):
    with Pulls() as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        monkeypatch.delenv("GITHUB_TOKEN", raising=False)
        monkeypatch.setenv("GH_TOKEN", TOKEN)
        yield server
        server.shutdown()


def collected(path):
    assert study("collect", path, "--github", "town/library") == 0
    return {change.pr: change for change in StudyFolder(path).changes()}


def test_the_base_follows_the_way_of_merging(github, tmp_path):
    github.pull(1, landed=[commit("Merge", 99, 7)])
    github.pull(2, work=("A", "B"))
    rebased = [commit("C", 299), commit("A", 298), commit("Earlier", 297)]
    github.pull(3, work=("A", "Dropped by the rebase", "C"), landed=rebased)
    changes = collected(tmp_path)
    assert {pr: (each.how, each.base, each.head) for pr, each in changes.items()} == {
        1: ("merge", sha(99), sha(100)),
        2: ("squash", sha(199), sha(200)),
        3: ("rebase", sha(298), sha(300)),
    }
    assert changes[1].source == f"{github.url}/town/library.git"
    assert not [file for file in tmp_path.iterdir() if TOKEN in file.read_text()]


def test_an_agent_past_the_thousandth_is_found_and_gets_a_clean_control(github, tmp_path, capsys):
    github.pull(1, user={"login": "Copilot", "type": "Bot"})
    github.pull(2, merged_at=None)
    github.pull(3, user={"login": "dependabot[bot]", "type": "Bot"})
    github.pull(4, base={"ref": "release"})
    github.pull(5, path="README.md")
    github.pull(6, work=("Work" + CLAUDE,))
    for number in range(7, 1050):
        github.pull(number)
    assert {pr: each.agent for pr, each in collected(tmp_path).items()} == {1: "copilot", 7: None}
    assert "1 by other bots; 1 merged into another branch" in capsys.readouterr().out
    assert len(github.requests) < 25


def test_listing_stops_at_the_start_of_the_period(github, tmp_path):
    for number in range(1, 150):
        github.pull(number)
    (tmp_path / "study.toml").write_text("[sampling]\nsince = 2025-05-30")
    assert list(collected(tmp_path)) == [149]
    assert not [path for _, path in github.requests if "page=2" in path]


def test_a_rate_limit_is_waited_out(github, tmp_path, capsys):
    github.pull(1)
    github.refusals.append((403, {"Retry-After": "0"}))
    assert list(collected(tmp_path)) == [1]
    assert "Waiting" in capsys.readouterr().out


def test_a_failure_keeps_the_repositories_before_it(github, tmp_path, capsys):
    github.pull(1)
    assert study("collect", tmp_path, "--github", "town/missing", "town/library") == 2
    assert "town/missing: GitHub answered 404" in capsys.readouterr().err
    assert len(StudyFolder(tmp_path).changes()) == 1
