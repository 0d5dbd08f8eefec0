import hashlib

import pytest
from msgspec.structs import replace

from provediff import __version__
from provediff.model.errors import ProvediffError
from provediff.study.folder import StudyFolder, write_lines
from provediff.study.records import Change, Registration
from provediff.study.registration import current_digest, frozen_state, read_registration
from tests.study.collecting.histories import study


@pytest.fixture
def folder(tmp_path):
    assert study("init", tmp_path / "study") == 0
    return StudyFolder(tmp_path / "study")


def edit(folder, old, new):
    text = folder.registration_file.read_text()
    assert old in text
    folder.registration_file.write_text(text.replace(old, new))


def test_a_new_study_has_the_defaults_and_is_exploratory(folder):
    assert replace(read_registration(folder), questions=()) == Registration()
    assert frozen_state(folder) is None


def test_init_never_overwrites(folder):
    edit(folder, "seed = 1", "seed = 7")
    assert study("init", folder.path) == 2
    assert read_registration(folder).sampling.seed == 7


def test_freezing_records_the_hash_and_version_once(folder, capsys):
    assert study("freeze", folder.path) == study("freeze", folder.path) == 0
    freeze = frozen_state(folder)
    assert freeze.digest == hashlib.sha256(folder.registration_file.read_bytes()).hexdigest()
    assert freeze.tool_version == __version__
    assert "Already frozen" in capsys.readouterr().out


def test_each_edit_needs_an_amendment_that_lists_only_its_own_keys(folder, capsys):
    study("freeze", folder.path)
    edit(folder, "ran = 0.9", "ran = 0.8")
    assert study("freeze", folder.path) == 2
    assert "--amend" in capsys.readouterr().err
    assert study("freeze", folder.path, "--amend", " ") == 2
    assert study("freeze", folder.path, "--amend", "Too high") == 0
    assert study("freeze", folder.path, "--amend", "Nothing new") == 2
    edit(folder, "seed = 1", "seed = 2")
    study("freeze", folder.path, "--amend", "Another draw")
    freeze = frozen_state(folder)
    assert [(each.reason, each.changes) for each in freeze.amendments] == [
        ("Too high", ("bars.ran: 0.9 -> 0.8",)),
        ("Another draw", ("sampling.seed: 1 -> 2",)),
    ]
    assert freeze.registration.bars.ran == 0.9
    assert current_digest(freeze) == freeze.amendments[1].digest != freeze.digest


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_saving_it_as_windows_does_is_no_change(folder, encoding):
    study("freeze", folder.path)
    folder.registration_file.write_text(folder.registration_file.read_text(), encoding, newline="\r\n")
    assert frozen_state(folder).registration == read_registration(folder)


def test_freezing_late_says_what_came_before(folder, capsys):
    write_lines(
        folder.changes_file, [Change(id=name, repo="r", source="s", base="b", head="h") for name in "ab"]
    )
    folder.runs.mkdir()
    folder.record_file("a").write_text("{}")
    study("freeze", folder.path)
    assert "Not pre-registered: 2 changes and 1 result" in capsys.readouterr().out
    assert frozen_state(folder).earlier_results == 1


def test_a_date_needs_no_quotes(folder):
    edit(folder, 'since = ""', "since = 2025-03-04")
    assert read_registration(folder).sampling.since == "2025-03-04"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("perRepository", "perRepo", 'Did you mean "perRepository"'),
        ('since = ""', 'since = "03/04/2025"', '"sampling.since" is not a date'),
        ('since = ""\nuntil = ""', "since = 2025-02-01\nuntil = 2025-01-01", "is before"),
        ("ran = 0.9", "ran = 90", '"bars.ran"'),
        ("[bars]", "[bars", "not valid TOML"),
        ("version = 1", "version = 2", "newer provediff"),
    ],
)
def test_a_fault_in_the_registration_is_named(folder, old, new, message):
    edit(folder, old, new)
    with pytest.raises(ProvediffError) as raised:
        read_registration(folder)
    assert message in f"{raised.value.cause} {raised.value.fix}"


def test_a_folder_that_is_no_study_is_told_so(tmp_path, capsys):
    assert study("freeze", tmp_path) == 2
    assert "is not a study" in capsys.readouterr().err
