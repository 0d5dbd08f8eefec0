"""What the name of a file or folder suggests, before anything is read."""

import re

from provediff.model.tree import suffix_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CODE_SUFFIXES = _words(
    ".py .pyx .pxd .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro .go .rs .java .kt .kts .scala "
    ".groovy .cs .fs .vb .razor .rb .rake .php .dart .swift .c .h .cc .cpp .cxx .hpp .m .mm .s .zig .cu .sh "
    ".bash .zsh .ps1 .bat .sql .lua .pl .r .ex .exs .erl .hs .ml .clj .coffee .jl .sol"
)
PROSE_SUFFIXES = _words(".md .mdx .markdown .rst .adoc .rdoc")
MEDIA_SUFFIXES = _words(
    ".png .jpg .jpeg .gif .svg .ico .webp .avif .bmp .pdf .mp3 .mp4 .webm .woff .woff2 .ttf .otf .eot "
    ".css .scss .sass .less .styl .ipynb .map .log"
)
MANIFESTS = _words(
    "package.json pyproject.toml setup.py setup.cfg go.mod Cargo.toml pom.xml build.gradle build.gradle.kts "
    "Gemfile composer.json pubspec.yaml Package.swift"
)
VENDORED_FOLDERS = _words(
    "node_modules bower_components site-packages .venv .yarn __pycache__ vendored _vendor third_party "
    "third-party thirdparty Pods"
)
# These mean what they say only at the top of a project: src/shop/vendor and src/pkg/docs are source.
OUTPUT_FOLDERS = _words("dist vendor venv target coverage htmlcov")
ASIDE_FOLDERS = _words(
    "doc docs documentation example examples sample samples demo demos bench benches benchmark benchmarks "
    "website changelog changelog.d changes news newsfragments licenses ci gradle requirements"
)
SOURCE_FOLDERS = _words("src source sources lib libs app apps pkg packages internal cmd bin scripts")
TEMPLATE_FOLDERS = _words("template templates prompts data resources content")
SNAPSHOT_FOLDERS = _words("golden goldens snapshot snapshots __snapshots__")
TEST_FOLDERS = _words("test tests spec specs e2e cypress")
TEST_ONLY_FOLDERS = _words("__tests__ __test__ __specs__ __mocks__ __fixtures__ __testfixtures__ testdata")

TEST_AID_FOLDER = re.compile(r"(?:test|spec)s?[-_]?(?:data|files|fixtures|helpers?|utils?|support)", re.I)
TEST_LIKE_FOLDER = re.compile(
    r"(?:.*[-_.])?(?:test(?:s|ing|suite)?|checks?|specs?|qa|t|e2e|verif\w+|suites?|acceptance|integration|unit"
    r"|regressions?|smoke|functional)(?:[-_.].*)?",
    re.I,
)
HELPER = re.compile(
    r"helper|fixture|support|conftest|factor(?:y|ies)|harness|fake|mock|stub|^test(?:ing|[-_]?utils?)\b", re.I
)
RUNNER_SETTINGS = re.compile(r"(?:vitest|jest)\..*|\.mocharc\..*")
ENTRY_POINT = re.compile(r"index|main|__main__|cli|app|server")
SNAPSHOT = re.compile(r"(?:^|/)__(?:\w+_)?snapshots__/|\.(?:snap|ambr|golden)$|\.(?:approved|verified)\.\w+$")
GENERATED = re.compile(
    r"(?:_pb2(?:_grpc)?\.py|\.pb(?:\.gw)?\.(?:go|cc|h)|_pb\.(?:js|ts|rb)|[.-]min\.[cm]?js|\.pyi|\.py[co]"
    r"|\.d\.[cm]?ts|\.(?:g|freezed)\.dart|\.(?:g|Designer)\.cs|\.generated\.\w+|/py\.typed)$"
)
ABOUT_THE_PROJECT = re.compile(
    r"(?:readme|licen[cs]e|copying|notice|authors|contribut\w+|change(?:s|log)|history|news|codeowners"
    r"|maintainers|security|citation|funding|todo|version)(?:[-_.][\w.-]*)?",
    re.I,
)
# Tool settings wherever they are.
SETTINGS = re.compile(
    r"package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-[\w-]+\.yaml|.*\.lockb?|pyproject\.toml|setup\.cfg"
    r"|(?:tox|pytest|mypy)\.ini|[tj]sconfig.*\.json|(?:.*-)?(?:requirements|constraints).*\.(?:txt|in)"
    r"|Pipfile|MANIFEST\.in|go\.(?:mod|sum|work)|Cargo\.toml|pom\.xml|.*\.gradle(?:\.kts)?|gradle\.properties"
    r"|(?:gradlew|mvnw)(?:\.\w+)?|.*\.(?:csproj|fsproj|sln|props|targets|gemspec)|Gemfile|Rakefile"
    r"|composer\.json|php(?:unit|stan|cs)\..*|pubspec\.yaml|Package\.(?:swift|resolved)|CMakeLists\.txt"
    r"|(?:GNU)?[Mm]akefile|[Jj]ustfile|Dockerfile.*|(?:docker-)?compose.*\.ya?ml|Jenkinsfile|provediff\.toml"
    r"|(?:vite|vitest|jest|eslint|playwright|webpack|rollup|babel)\.(?:.*\.)?config\.[\w.]+"
)
# Tool settings only at the top of a project: src/app.config.ts is source.
TOP_SETTINGS = re.compile(
    r"(?:setup|noxfile|fabfile|dodo|versioneer|hatch_build)\.py|.*\.conf(?:ig)?\.(?:\w+\.)?(?:[cm]?[jt]s|json)"
    r"|(?:[Gg]ulpfile|Gruntfile|vitest\.workspace)\.\w+|\w+rc|CNAME|api-extractor.*\.json"
    r"|(?:biome|turbo|nx|lerna|renovate|deno|jsr|typedoc|knip|cspell|nodemon|vercel|netlify|pyrightconfig|ruff"
    r"|uv|hatch|pytest|bunfig|mkdocs|codecov|appveyor|azure-pipelines|lefthook|[Tt]askfile|environment|mise"
    r"|rustfmt|clippy|deny|rust-toolchain|analysis_options|readthedocs|tslint|FUNDING)\.(?:jsonc?|json5|ya?ml|toml)"
)

_TEST_NAME = re.compile(
    r"(?:test_.*|.*_test|tests)\.py|(?:.*[._-](?:test|spec)|test(?:-.*)?)\.[cm]?[jt]sx?|.*_test\.(?:go|dart)"
    r"|.*_(?:spec|test)\.rb|test_.*\.rb|(?:.*(?:Tests?|IT|Spec)|Test[A-Z].*)\.(?:java|kt|cs|php|swift)",
    re.S,
)
_TEST_AFFIX = re.compile(r"^(?:test|check|spec)s?[-_]|[-_](?:test|check|spec)s?$")
_JVM_TESTS = r"(?:^|/)src/(?:test\w*|it|\w+Test)/"
_TEST_TREES = {
    suffix: re.compile(pattern)
    for suffixes, pattern in {
        ".java .kt .kts .scala .groovy": _JVM_TESTS,
        ".cs .fs .vb": r"(?:^|/)(?:[^/]+\.\w*(?:Tests?|Specs)|(?:Unit|Integration)Tests)/|^[Tt]ests?/",
        ".swift": r"(?:^|/)\w*Tests/",
        ".php": r"(?:^|/)Tests/",
        ".dart": r"(?:^|/)(?:integration_test|test_driver)/",
    }.items()
    for suffix in suffixes.split()
}
_ANY_TEST_TREE = re.compile(r"(?:^|/)(?:src/(?:test|\w+Test)/(?:resources|proto)|[^/]+\.\w*Tests|Tests)/")
_PRODUCTION_TREE = re.compile(r"(?:^|/)(?:src/(?:main|\w+Main)|Sources)/")


def is_code(path: str) -> bool:
    return suffix_of(path).lower() in CODE_SUFFIXES


def has_test_name(name: str) -> bool:
    return bool(_TEST_NAME.fullmatch(name))


def subject_of(name: str) -> str:
    """`cart` for cart.py, test_cart.py and cart.test.ts."""
    return _TEST_AFFIX.sub("", name.partition(".")[0]).lower().strip("_") or name


def in_build_tool_test_tree(path: str) -> bool:
    """Whether the build tools of the file's language keep it out of the product."""
    pattern = _TEST_TREES.get(suffix_of(path)) if is_code(path) else _ANY_TEST_TREE
    found = pattern.search(path) if pattern else None
    return found is not None and not in_production_tree(path[: found.end()])


def in_production_tree(path: str) -> bool:
    return bool(_PRODUCTION_TREE.search(path))
