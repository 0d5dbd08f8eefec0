import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import provediff
from provediff.model.options import Options
from provediff.pipeline import stages
from provediff.pipeline.refactor_claim import claim_refactor
from tests.library import SOURCE, Library

CLAIMS = [
    *("refactor: split the parser", "perf(core): keep a running total", "style: black", "CLN: parser"),
    *("Refactor error handling", "Refactored the parser", "Simplify `add`", "Simplifies add_item"),
    *("Clean up imports", "Tidy up order", "Minor cleanups", "Parser refactoring (#12)", "Speed up lookups"),
    *("Optimise the loop", "Faster startup", "Inline a helper", "Extract a rounding helper", "Modernize"),
    *("Move parsing to its own module", "Rename a local variable", "Remove some dead code", "Deduplicate"),
    *("Avoid unnecessary copies", "Improve the parser's performance", "Make lookups faster"),
    *("\u267b\ufe0f Split the parser", ":zap: Cache lookups", "Use a set, no functional change"),
    *("Small parser state refactor", "A set is faster than a list", "Hoist the lookup for speed"),
    *("refactor: split the parser to allow unit testing", "refactor: add a rounding helper"),
    *("style: fix lint errors", "Tidy the parser and add type hints"),
]
OTHERS = [
    *(
        "",
        "change",
        "wip",
        "Undo the refactor",
        "Update the parser",
        "Fix the refactor",
        'Revert "Simplify the parser"',
    ),
    *("refactor!: split the parser", "refactor(core)!: split", "feat: faster lookups", "fix: simplify"),
    *("Simplify the parser and reject blanks", "Refactor to support streams", "perf: add an index"),
    *("refactor: split the parser to allow blanks", "Add a helper", "Fix a typo"),
    *("Clean up temporary files on exit", "Remove the limit", "Rename the flag", "Extract the year"),
    *(
        "Optimizer skips loops",
        "Tide tables",
        "\U0001f41b Simplify rounding",
        "[BUG] Tidy",
        "Run cleanup twice",
    ),
]
prefixes = st.lists(
    st.sampled_from(
        ["chore: ", "net/url: ", "[core] ", "ABC-12 ", "gh-7: ", "#9 ", "\U0001f527 ", "fixup! "]
    ),
    max_size=3,
).map("".join)


@pytest.mark.parametrize("subject", CLAIMS + OTHERS)
def test_what_a_subject_claims(subject):
    assert claim_refactor([subject]) == (subject in CLAIMS)


@given(prefixes, st.sampled_from(CLAIMS + OTHERS), st.sampled_from([str, str.upper, str.lower]))
def test_prefixes_and_case_do_not_matter(prefix, subject, recase):
    assert claim_refactor([recase(prefix + subject)]) == (subject in CLAIMS)


@given(prefixes, st.sampled_from(CLAIMS), st.sampled_from([" and fix it", ", add a flag", "; supports PDF"]))
def test_saying_more_withdraws_the_claim(prefix, subject, more):
    assert not claim_refactor([prefix + subject + more])


@given(st.lists(st.sampled_from(CLAIMS) | st.sampled_from(OTHERS), max_size=3))
def test_every_commit_must_say_so(subjects):
    assert claim_refactor(subjects) == (bool(subjects) and set(subjects) <= set(CLAIMS))


@given(st.text())
def test_any_text_after_a_fix_is_no_claim(text):
    assert not claim_refactor([f"fix: {text}"])


@pytest.fixture
def claimed(monkeypatch):
    """Verifies, and gives the claim that the judge was shown, or None for a reused receipt."""
    seen, judge = [], stages.judge

    def watching(evidence, *more):
        seen.append(evidence.claims_refactor)
        return judge(evidence, *more)

    def verify(repo, **options):
        seen.clear()
        provediff.verify(repo.path, probes=0, **options)
        return seen[0] if seen else None

    monkeypatch.setattr(stages, "judge", watching)
    return verify


def test_the_judge_hears_of_subjects_and_the_flag_but_not_of_merges(tmp_path, claimed):
    repo = Library(tmp_path)
    repo.edit(SOURCE, "days * 20", "20 * days").commit("Simplify fine")
    repo.git("checkout", "-qb", "side", "main")
    repo.write({"notes.md": "notes"}).commit("style: notes")
    repo.git("checkout", "-q", "-")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge the side", "side")
    assert claimed(repo) is True

    repo.edit(SOURCE, "renewals * 7", "7 * renewals")
    assert claimed(repo, working=True) is False
    assert claimed(repo, working=True, refactor=True) is True
    assert claimed(repo, working=True) is None
    repo.commit("Swap the factors")
    assert claimed(repo) is False


def test_options_that_an_earlier_release_stored_still_open():
    assert not msgspec.json.decode(b'{"working": true, "probes": 40}', type=Options).refactor


def test_a_shallow_clone_gives_its_subjects(tmp_path, claimed):
    repo = Library(tmp_path)
    repo.write({"notes.md": "notes"}).commit("Add notes")
    repo.edit(SOURCE, "days * 20", "20 * days").commit("Simplify fine")
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), str(tmp_path / "shallow"))
    repo.path = tmp_path / "shallow"

    assert claimed(repo, base="HEAD~1") is True
