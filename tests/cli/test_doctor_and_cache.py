import json

from provediff.cli.app import run
from provediff.host import cache
from tests.library import Library


def test_doctor_names_the_runner_and_runs_no_test(tmp_path, monkeypatch, capsys):
    ran = tmp_path / "ran"
    monkeypatch.chdir(Library(tmp_path, {"tests/__init__.py": f"open({str(ran)!r}, 'w')\n"}).path)

    assert run(["doctor", "--json"]) == 0
    (project,) = json.loads(capsys.readouterr().out)["projects"]
    assert (project["root"], project["runner"], ran.exists()) == (".", "unittest", False)


def test_doctor_says_what_to_set_when_there_are_no_tests(tmp_path, monkeypatch, capsys):
    repo = Library(tmp_path).write({"tests/test_fines.py": None, "tests/__init__.py": None})
    monkeypatch.chdir(repo.path)

    assert run(["doctor"]) == 1
    assert '"command"' in capsys.readouterr().out


def test_cache_clean_deletes_only_what_is_ours(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PROVEDIFF_CACHE_DIR", str(tmp_path))
    (tmp_path / "mine.txt").touch()
    with cache.cached("kind", "key", lambda folder: ""):
        pass
    assert run(["cache", "info"]) == 0
    assert "1 environment " in capsys.readouterr().out

    assert run(["cache", "clean"]) == 0
    assert (cache.entries(), (tmp_path / "mine.txt").exists()) == ([], True)
