from provediff.analysis.kept_outlines import kept_outline
from provediff.host.folders import cache_folder
from provediff.toolchains import language_of

PYTHON = language_of("scale.py")
TEST = "@pytest.mark.skip\ndef test_größe_{0}():\n    mock.patch('a.b')\n    assert weigh({0}) == '\\0'\n"


def test_a_long_files_outline_comes_back_from_the_cache_as_it_was(tmp_path, monkeypatch):
    monkeypatch.setenv("PROVEDIFF_CACHE_DIR", str(tmp_path))
    content = ("import pytest\n" + "".join(map(TEST.format, range(400)))).encode()
    kept_outline(PYTHON, "test_scale.py", content)
    (kept,) = (cache_folder() / "results").iterdir()
    written = kept.stat().st_mtime_ns
    kept_outline.cache_clear()

    assert kept_outline(PYTHON, "test_scale.py", content) == PYTHON.outline("test_scale.py", content)
    assert kept.stat().st_mtime_ns == written
    assert (
        kept_outline(PYTHON, "test_scale.py", content.replace(b"_399", b"_last"))
        .pieces[-1]
        .name.endswith("last")
    )
