import pytest

import provediff
from provediff.model.project import Project
from provediff.model.settings import Settings
from provediff.model.tree import MemoryTree
from provediff.toolchains import all_runners
from tests.repos import Repo
from tests.toolchains.attached import discovered

TEST_SDK = '<PackageReference Include="Microsoft.NET.Test.Sdk" Version="17.0.0"/>'
SOLUTION = {
    "app/App.slnx": '<Solution><Project Path="src/Core/Core.csproj"/>'
    '<Project Path="qa/Checks.csproj"/></Solution>',
    "app/src/Core/Core.csproj": "<Project/>",
    "app/qa/Checks.csproj": rf"<Project>{TEST_SDK}"
    r'<ProjectReference Include="..\src\Core\Core.csproj"/></Project>',
    "app/qa/Builders.cs": "class Builders {}",
    "app/qa/Sums.cs": "class Sums { [Fact] void Adds() {} }",
    "app/slow/Slow.csproj": f"<Project>{TEST_SDK}</Project>",
}


def test_a_solution_gathers_its_projects():
    assert discovered("dotnet", SOLUTION) == {
        "app": (None, ()),
        "app/qa": ("app", ("app/src/Core",)),
        "app/slow": ("app", ()),
        "app/src/Core": ("app", ()),
    }


def test_only_the_test_projects_of_the_solution_run():
    runner, project, tree = all_runners()["dotnet"], Project("app", "dotnet"), MemoryTree(SOLUTION)
    plan = runner.plan(project, tree, Settings())
    assert (plan.options["projects"], plan.setup_files) == ("app/qa/Checks.csproj", ("app/qa/Builders.cs",))
    assert [setting.value for setting in runner.settings(project, tree)] == ["app/slow/Slow.csproj"]


@pytest.mark.parametrize(
    "files",
    [
        {"qa/Checks.csproj": '<Project><PackageReference Include="xunit.v3"/></Project>'},
        {
            "qa/Checks.csproj": f"<Project>{TEST_SDK}</Project>",
            "global.json": '{"test": {"runner": "Microsoft.Testing.Platform"}}',
        },
    ],
)
def test_the_new_testing_platform_is_refused_by_name(files, tmp_path):
    repo = Repo(tmp_path, files).write({"qa/Sums.cs": SOLUTION["app/qa/Sums.cs"]}).commit()
    receipt = provediff.verify(repo.path, probes=0)
    assert receipt.setup_failed and "uses Microsoft.Testing.Platform" in receipt.findings[0].detail
