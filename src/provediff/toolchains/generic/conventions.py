"""The names of files in languages that have no toolchain, and of tools that belong to no language."""

from provediff.model.tool_needs import InstallLayout, SandboxNeeds
from provediff.toolkit.conventions import Conventions
from provediff.toolkit.file_conventions import SETTINGS_SUFFIX, FileConventions, TestConventions

CONVENTIONS = Conventions(
    runners=("command",),
    files=FileConventions(
        other_code=(
            *(".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".m", ".mm", ".s", ".zig", ".cu"),
            *(".sh", ".bash", ".zsh", ".ps1", ".bat", ".sql", ".lua", ".pl", ".r", ".jl"),
            *(".ex", ".exs", ".erl", ".hs", ".ml", ".clj", ".coffee", ".sol"),
        ),
        counted_suffixes=(".c", ".cc", ".cpp", ".sh", ".scala", ".ex", ".exs", ".lua", ".cjsx"),
        indented_suffixes=(".yaml", ".yml", ".coffee", ".hs", ".pug", ".haml", ".slim"),
        prose_suffixes=(".md", ".mdx", ".markdown", ".rst", ".adoc"),
        media_suffixes=(
            *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".webp", ".avif", ".bmp", ".pdf"),
            *(".mp3", ".mp4", ".webm", ".woff", ".woff2", ".ttf", ".otf", ".eot"),
            *(".css", ".scss", ".sass", ".less", ".styl", ".log"),
        ),
        settings=(
            r".*\.lockb?|CMakeLists\.txt|(?:GNU)?[Mm]akefile|[Jj]ustfile",
            r"Dockerfile.*|(?:docker-)?compose.*\.ya?ml|Jenkinsfile",
            r"(?:snapcraft|nfpm|goreleaser)\.ya?ml|PKGBUILD|APKBUILD",
        ),
        top_settings=(
            r"\w+rc|CNAME",
            r"(?:renovate|cspell|vercel|netlify|mkdocs|codecov|appveyor|azure-pipelines|lefthook|[Tt]askfile"
            rf"|mise|aqua(?:-checksums|-policy)?|devbox|release-please-config|readthedocs|FUNDING){SETTINGS_SUFFIX}",
        ),
        generated=(r"\.pb(?:\.gw)?\.(?:cc|h)", r"\.generated\.\w+"),
        linking_suffixes=(
            *(".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".xml", ".properties", ".txt"),
            *(".html", ".j2", ".jinja", ".hbs", ".ejs", ".erb", ".tmpl", ".css", ".scss", ".less"),
        ),
        helper_settings=(
            r"\.(?:git\w*|gitlab-ci\.yml|circleci|travis\.yml|changeset|devcontainer|dockerignore|husky|mailmap)",
            r"\.(?:editorconfig|vscode|idea|claude|cursor\w*|codex|gemini|opencode|pre-commit-\w+\.yaml)",
        ),
    ),
    tests=TestConventions(
        script_suffixes=(".sh", ".sql"),
        snapshot_suffixes=("snap", "golden", r"(?:approved|verified)\.\w+"),
        commands=(
            r"(?:make|\$\(MAKE\)|just|task|bazel|mix|meson)(?: \S+)*? (?:[\w-]*[-_])?tests?(?:[-_:][\w-]+)?",
            r"make check|ctest|(?:run[-_]?)?tests?\.sh|(?:scripts?|bin)/test",
        ),
    ),
    install_layout=InstallLayout(scratch_names=(".cache",)),
    sandbox=SandboxNeeds(
        tool_folders=(".asdf", ".tool-versions", ".local/share/mise"),
        harmless_variables=("ASDF_(?:DATA_)?DIR", "CURL_CA_BUNDLE"),
    ),
)
