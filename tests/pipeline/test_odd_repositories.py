"""Each kind of repository gets a right receipt or a clear refusal, and is left as it was."""

import re

import pytest

import provediff
from provediff.model.errors import ProvediffError
from tests.change.views import fingerprint
from tests.library import SOURCE, Library, findings, proofs
from tests.repos import Repo

POSTER = "art/poster.psd"
LARGE = "#" * 5000


@pytest.fixture
def verify(tmp_path):
    """Also checks that nothing changes in the repository, nor in anything beside it."""

    def run(repo, **options):
        before = fingerprint(tmp_path)
        try:
            return provediff.verify(getattr(repo, "path", repo), **{"probes": 0, **options})
        finally:
            assert fingerprint(tmp_path) == before

    return run


@pytest.fixture
def refusal(verify):
    def run(repo, **options):
        with pytest.raises(ProvediffError) as caught:
            verify(repo, **options)
        assert caught.value.fix
        return str(caught.value)

    return run


def is_proven(receipt):
    return (receipt.verdict, proofs(receipt)) == ("pass", {"third_day": "proves-change:behaviour"})


def clone(origin, *flags):
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "-q", "-c", "maintenance.auto=false", *flags, origin.path.as_uri(), "../clone")
    cloned = Repo(origin.path.parent / "clone")
    cloned.git("remote", "set-head", "origin", "-d")
    return cloned


def without_large_files(library):
    return clone(library.commit(), "--filter=blob:limit=4k", "--no-checkout")


def test_a_clone_without_a_large_image_is_verified_and_says_so(tmp_path, verify):
    receipt = verify(without_large_files(Library(tmp_path, {POSTER: LARGE}).fix().prove()))
    assert is_proven(receipt)
    assert POSTER in receipt.not_checked[0]


def test_an_absent_image_that_no_code_names_excuses_no_regression(tmp_path, verify):
    receipt = verify(without_large_files(Library(tmp_path, {POSTER: LARGE}).break_loans()))
    assert findings(receipt)["test-regressed"] == "fail"


@pytest.mark.parametrize("check", ["open('art/' + 'poster' + '.psd')", "assert os.path.isdir('art')"])
def test_a_test_that_needs_an_absent_file_is_not_blamed(tmp_path, refusal, check):
    library = Library(tmp_path, {POSTER: LARGE}).fix().prove().add_test("poster", "import os", check)
    assert f"{POSTER}, which the tests may need" in refusal(without_large_files(library))


@pytest.mark.parametrize("name", ["lending/table.py", "uv.lock", "provediff.toml", ".gitattributes", POSTER])
def test_absent_code_settings_and_changed_files_are_refused(tmp_path, refusal, name):
    library = Library(tmp_path, {name: LARGE, POSTER: LARGE + "#"}).fix()
    library.write({POSTER: "small"} if name == POSTER else {})
    assert f"the content of {name}:" in refusal(without_large_files(library))


@pytest.mark.parametrize(("kind", "named"), [("blob:none", SOURCE), ("tree:0", "the folders of commit")])
def test_a_partial_clone_is_refused_with_a_command_that_mends_it(tmp_path, verify, refusal, kind, named):
    partial = clone(Library(tmp_path).fix().prove().commit(), f"--filter={kind}")
    said = refusal(partial)
    assert named in said
    assert named in refusal(partial, working=True)
    partial.git(*re.search(r"`git (fetch.*?)`", said)[1].split())
    assert is_proven(verify(partial))
