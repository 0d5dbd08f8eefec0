"""What the name of a file or folder suggests, before anything is read.

Words that mean the same in any language are listed here. The rest comes from the toolchains' conventions.
"""

import re
from collections.abc import Iterable

from provediff.model.tree import Tree, join, suffix_of
from provediff.toolchains import all_conventions, all_toolchains
from provediff.toolkit.conventions import any_of

_FILES, _TESTS = all_conventions().files, all_conventions().tests


def _words(text: str, more: Iterable[str] = ()) -> frozenset[str]:
    return frozenset(text.split()).union(more)


def _folder_among(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"(?:^|/)(?:{any_of(patterns).pattern})/")


CODE_SUFFIXES = frozenset({*all_conventions().suffixes, *_FILES.other_code} - {*_FILES.stub_suffixes})
PROSE_SUFFIXES = frozenset(_FILES.prose_suffixes)
MEDIA_SUFFIXES = frozenset(_FILES.media_suffixes)
INDENTED_SUFFIXES = _FILES.indented_suffixes
LINKING_SUFFIXES = (*_FILES.linking_suffixes, *_FILES.prose_suffixes)
IMPORTABLE_DATA = _FILES.importable_data
# Data in any other format, such as a message catalogue, may reach the code only through a compiler.
PLAIN_DATA = _words(".json .yaml .yml .toml .ini .cfg .csv .tsv .txt .xml .html .sql", PROSE_SUFFIXES)
TEST_SCRIPT_SUFFIXES = _TESTS.script_suffixes

MANIFESTS = frozenset(_FILES.project_files)
PACKAGE_FILES = _FILES.package_files
FOLDER_MODULES = _FILES.folder_modules
PLUGIN_PREFIXES = _TESTS.plugin_prefixes

VENDORED_FOLDERS = _words("vendored _vendor third_party third-party thirdparty", _FILES.vendored_folders)
# These mean what they say only at the top of a project: src/shop/vendor and src/pkg/docs are source.
OUTPUT_FOLDERS = _words("dist vendor coverage", _FILES.output_folders)
ASIDE_FOLDERS = _words(
    "doc docs documentation example examples sample samples demo demos bench benches benchmark benchmarks "
    "website changelog changelog.d changes news newsfragments licenses ci",
    _FILES.aside_folders,
)
# Written like __tests__, they mean it at any depth.
MARKED_ASIDE_FOLDERS = frozenset(f"__{name}__" for name in (*ASIDE_FOLDERS, "stories"))
SOURCE_FOLDERS = _words("src source sources lib libs app apps pkg packages internal cmd bin scripts")
TEMPLATE_FOLDERS = _words("template templates prompts data resources content")
SNAPSHOT_FOLDERS = _words("golden goldens snapshot snapshots __snapshots__")
TEST_FOLDERS = _words("test tests spec specs e2e", _TESTS.folders)
TEST_ONLY_FOLDERS = _words("testdata", _TESTS.sure_folders)
SAMPLE_FOLDERS = _words("fixtures testdata", _TESTS.sample_folders)

TEST_AID_FOLDER = re.compile(r"(?:test|spec)s?[-_]?(?:data|files|fixtures|helpers?|utils?|support)", re.I)
TEST_LIKE_FOLDER = re.compile(
    r"(?:.*[-_.])?(?:test(?:s|ing|suite)?|checks?|specs?|qa|t|e2e|verif\w+|suites?|acceptance|integration|unit"
    r"|regressions?|smoke|functional)(?:[-_.].*)?",
    re.I,
)
_HELPER = r"helper|fixture|support|factor(?:y|ies)|harness|fake|mock|stub|^test(?:ing|[-_]?utils?)\b"
HELPER = any_of([_HELPER, *map(re.escape, _TESTS.helper_words)], re.I)
SETUP_FILE = any_of(_TESTS.setup_files + _TESTS.sure_setup_files)
SURE_SETUP_FILE = any_of(_TESTS.sure_setup_files)
TEST_MARK = any_of(map(re.escape, _TESTS.marks))
SHOWCASE_MARK = any_of(map(re.escape, _FILES.showcase_marks))
RUNNER_SETTINGS = any_of(_TESTS.runner_settings)
ENTRY_POINT = any_of(["index|main|cli|app|server", *map(re.escape, _FILES.entry_points)])
SNAPSHOT = re.compile(
    rf"(?:^|/)(?:{any_of((r'__(?:[^/]+_)?snapshots__', *_TESTS.snapshot_folders)).pattern})/"
    rf"|\.(?:{any_of(_TESTS.snapshot_suffixes).pattern})$"
)
GENERATED = re.compile(f"(?:{any_of([*_FILES.generated, *map(re.escape, _FILES.stub_suffixes)]).pattern})$")
ABOUT_THE_PROJECT = re.compile(
    r"(?:readme|licen[cs]e|copying|notice|authors|contribut\w+|change(?:s|log)|history|news|codeowners"
    r"|maintainers|security|citation|funding|todo|version)(?:[-_.][\w.-]*)?",
    re.I,
)
SETTINGS = any_of([r"provediff\.toml", *_FILES.settings])
# Tool settings only at the top of a project: src/app.config.ts is source.
TOP_SETTINGS = any_of(_FILES.top_settings)
HELPER_SETTINGS = any_of(_FILES.helper_settings)

_TEST_AFFIX = re.compile(r"^(?:test|check|spec)s?[-_]|[-_](?:test|check|spec)s?$")
_OWN_TESTS = {
    suffix: each.conventions.tests for each in all_toolchains() for suffix in each.conventions.suffixes
}
# By suffix, because trying every language's patterns on every file is slow.
_TEST_NAMES = {suffix: any_of(tests.names, re.S) for suffix, tests in _OWN_TESTS.items()}
_ANY_TEST_NAME = any_of(_TESTS.names, re.S)
_TEST_PATHS = {suffix: any_of(tests.paths, re.S) for suffix, tests in _OWN_TESTS.items() if tests.paths}
_TEST_TREES = {suffix: re.compile(tree.pattern) for tree in _TESTS.trees for suffix in tree.suffixes}
_TEST_DATA_TREE = _folder_among(_TESTS.data_trees)
_PRODUCTION_TREE = _folder_among(_FILES.production_trees)


def is_code(path: str) -> bool:
    """Tells whether the file is code in any language, even one without a toolchain."""
    return suffix_of(path).lower() in CODE_SUFFIXES


def is_tool_settings(path: str) -> bool:
    """Tells whether the file's name, or a hidden folder around it, suggests some tool's settings."""
    *folders, name = path.split("/")
    is_hidden = any(part.startswith(".") for part in (*folders, name))
    return is_hidden or bool(SETTINGS.fullmatch(name) or TOP_SETTINGS.fullmatch(name))


def has_test_name(name: str) -> bool:
    """Tells whether a file's name is one that its language gives to tests."""
    return bool(_TEST_NAMES.get(suffix_of(name), _ANY_TEST_NAME).fullmatch(name))


def has_test_path(path: str) -> bool:
    """Tells whether a file's name or place suggests tests, by its language's conventions."""
    pattern = _TEST_PATHS.get(suffix_of(path))
    return has_test_name(path.rpartition("/")[2]) or bool(pattern and pattern.search(path))


def is_package(folder: str, tree: Tree) -> bool:
    """Tells whether a file in the folder marks it as a package of code."""
    return any(join(folder, name) in tree.paths for name in PACKAGE_FILES)


def subject_of(name: str) -> str:
    """Gives what a file is about: `cart` for cart.py, test_cart.py and cart.test.ts."""
    return _TEST_AFFIX.sub("", name.partition(".")[0]).lower().strip("_") or name


def in_build_tool_test_tree(path: str) -> bool:
    """Tells whether the build tools of the file's language keep it out of the product."""
    pattern = _TEST_TREES.get(suffix_of(path)) if is_code(path) else _TEST_DATA_TREE
    found = pattern.search(path) if pattern else None
    return found is not None and not in_production_tree(path[: found.end()])


def in_production_tree(path: str) -> bool:
    """Tells whether the file lies in a folder that a build tool puts into the product."""
    return bool(_PRODUCTION_TREE.search(path))
