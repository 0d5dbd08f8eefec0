import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.model.errors import ProvediffError
from provediff.model.settings import HookSettings, Settings
from provediff.model.tree import MemoryTree
from provediff.pipeline.settings import load_settings, load_settings_file

EXPECTED = Settings(timeout_sec=7, env={"my_city": "Köln"}, hook=HookSettings(max_retries=1))
JSON = '{\r\n"$schema": "s", "timeoutSec": 7, "env": {"my_city": "Köln"}, "hook": {"maxRetries": 1}}\r\n'
TOML = 'timeout_sec = 7\r\nenv.my_city = "Köln"\r\nhook.max-retries = 1\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [(".trustbut.json", JSON), ("provediff.toml", TOML), ("pyproject.toml", f"[tool.provediff]\n{TOML}")],
)
def test_each_kind_of_file_gives_the_same_settings(name, text, encoding, tmp_path):
    assert load_settings(MemoryTree({name: text.encode(encoding)})) == (EXPECTED, name)
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert load_settings_file(tmp_path / name) == EXPECTED


def test_the_nearest_folder_wins_and_in_it_our_own_file():
    files = {
        "provediff.toml": "",
        "a/.trustbut.json": "{}",
        "a/b/provediff.toml": "",
        "a/b/.trustbut.json": "{}",
    }
    found = [load_settings(MemoryTree(files), folder)[1] for folder in ("a/b/c", "a", "z")]
    assert found == ["a/b/provediff.toml", "a/.trustbut.json", "provediff.toml"]


@pytest.mark.parametrize("text", ["[project", '[project\ndependencies = ["provediff"]', 'tool = "provediff"'])
def test_a_pyproject_without_our_table_is_not_our_business(text):
    assert load_settings(MemoryTree({"pyproject.toml": text})) == (Settings(), None)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (".trustbut.json", '{"timeoutsec": 3}', 'Did you mean "timeoutSec"'),
        (".trustbut.json", '{"hook": {"enable": true}}', 'unknown key "hook.enable"'),
        (".trustbut.json", '{"args": "-x"}', '"args": expected a list, got text'),
        (".trustbut.json", '{"env": {"PORT": 80}}', '"env": expected text'),
        (".trustbut.json", '{"timeoutSec": NaN}', "must be above 0"),
        (".trustbut.json", '{"args": ["\\u0000"]}', "NUL"),
        (".trustbut.json", '{"a": 1,}', "not valid JSON"),
        (".trustbut.json", "[]", "table of keys"),
        ("provediff.toml", 'hook.mode = "fast"', '"quick" or "full"'),
        ("provediff.toml", "setupWaitSec = -1", "from 0"),
        ("provediff.toml", 'setupReadyPattern = "("', "regular expression"),
        ("provediff.toml", 'runner = "comand"', 'Did you mean "command"'),
        ("provediff.toml", 'runner = "command"', "no command"),
        ("provediff.toml", "timeoutSec = 1\ntimeout_sec = 2", "twice"),
        ("pyproject.toml", "[tool.provediff]\nroot =", "not valid TOML"),
        ("pyproject.toml", "[project]\r[tool.provediff]\r", "not valid TOML"),
        ("pyproject.toml", "[Tool.ProveDiff]", "Name it [tool.provediff]"),
        ("pyproject.toml", "[tools.provediff]", "Name it [tool.provediff]"),
        ("pyproject.toml", "[provediff]", "Name it [tool.provediff]"),
        ("pyproject.toml", "[tool.provediff]".encode("utf-16-le"), "Save the file as UTF-8"),
        ("provediff.toml", 'root = "café"'.encode("cp1252"), "Save the file as UTF-8"),
        (".trustbut.json", "// ours\n{}", "no comments"),
    ],
)
def test_a_fault_is_named_with_its_file(name, text, words):
    with pytest.raises(ProvediffError) as caught:
        load_settings(MemoryTree({name: text}))
    assert name in caught.value.cause
    assert words in str(caught.value)


def test_a_missing_config_file_is_an_error(tmp_path):
    with pytest.raises(ProvediffError, match="Cannot read"):
        load_settings_file(tmp_path / "absent.toml")


def test_a_javascript_named_group_is_understood():
    tree = MemoryTree({".trustbut.json": '{"setupReadyPattern": "(?<!x)(?<port>80)"}'})
    assert load_settings(tree)[0].setup_ready_pattern == "(?<!x)(?P<port>80)"


KEYS = st.sampled_from(["hook", "env", "args", "timeoutSec", "setupReadyPattern", "mode", "root"])
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=4,
)


@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_values_give_settings_or_a_clear_error(values):
    with contextlib.suppress(ProvediffError):
        assert load_settings(MemoryTree({".trustbut.json": json.dumps(values)}))[0].timeout_sec > 0
