"""Whole verifications. Each asks several questions at once, because every run starts a JVM."""

import re

import provediff
from provediff.execution.reported_lines import ReportedLines
from provediff.model.edits import Patch, Statement
from provediff.model.run import Place, TestId
from provediff.model.tree import MemoryTree
from provediff.toolchains import language_of
from tests.needs import need
from tests.repos import Repo
from tests.toolchains.harness import run_project
from tests.toolchains.jvm.samples import BED, GRADLE_BUILD, GREEN, SOURCE, attach, java_tests, pom

OFFLINE_WRAPPER = "#!/bin/sh\necho 'could not download the distribution' >&2\nexit 1\n"
KOTLIN = "2.0.21"
KOTLIN_PLUGIN = f"""<plugin>
  <groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-maven-plugin</artifactId><version>{KOTLIN}</version>
  <executions><execution><goals><goal>compile</goal><goal>test-compile</goal></goals></execution></executions>
</plugin>"""
KOTLIN_FOLDERS = """<build>
  <sourceDirectory>src/main/kotlin</sourceDirectory><testSourceDirectory>src/test/kotlin</testSourceDirectory>"""
KOTLIN_BED = "package garden\n\nfun plants(rows: Int) = rows * 4\n\nfun fits(rows: Int) = rows < 9\n"
KOTLIN_TESTS = """package garden

import org.junit.Assert.assertEquals
import org.junit.Ignore
import org.junit.Test

class BedTest {
    @Test fun `holds four`() = assertEquals(4, plants(1))
    // more
}
"""


def assert_proved_and_caught(receipt, proof, idle, feature):
    proofs = {each.name: (each.before, each.verdict) for each in receipt.proofs}
    assert proofs[proof] == ("fail", "proves-change"), provediff.to_json(receipt)
    assert proofs[idle] == ("pass", "does-not-constrain")
    assert proofs[feature] == ("error", "proves-change")
    assert [f.id for f in receipt.findings if f.severity != "info"] == ["provediff/hides-failure"]
    assert receipt.verdict == "fail"


def test_gradle_tells_proofs_from_an_idle_test_and_sees_what_a_skip_hides(tmp_path):
    need("javac", "gradle")
    source, tests = f"beds/{SOURCE}", f"beds/{GREEN}"
    repo = Repo(
        tmp_path,
        {
            "gradlew": OFFLINE_WRAPPER,
            "settings.gradle": "include 'beds'\n",
            "beds/build.gradle": GRADLE_BUILD,
            source: BED.replace("{\n", "{\n    static boolean fits(int rows) { return rows < 9; }\n", 1),
            tests: java_tests("BedTest", "    @Test void holdsFour() { assertEquals(4, Bed.plants(1)); }\n"),
        },
    )
    repo.edit(source, "< 9; }", "<= 9; }\n    static int water(int rows) { return rows * 2; }")
    repo.edit(source, "* 4", "* 5")
    added = """@Test void nineFit() { assertEquals(true, Bed.fits(9)); }
    @Test void oneFits() { assertEquals(true, Bed.fits(1)); }
    @Test void waters() { assertEquals(6, Bed.water(3)); }
    @Disabled @Test void holdsFour"""
    repo.edit(tests, "@Test void holdsFour", added).commit()
    receipt = provediff.verify(repo.path, probes=0)
    assert_proved_and_caught(receipt, "BedTest#nineFit", "BedTest#oneFits", "BedTest#waters")


def test_kotlin_tells_proofs_from_an_idle_test_and_sees_what_a_skip_hides(tmp_path):
    need("javac", "mvn")
    source, tests = "src/main/kotlin/Bed.kt", "src/test/kotlin/Beds.kt"
    libraries = ["junit:junit:4.13.2", f"org.jetbrains.kotlin:kotlin-stdlib:{KOTLIN}"]
    build = pom(dependencies=libraries, plugins=KOTLIN_PLUGIN).replace("<build>", KOTLIN_FOLDERS)
    repo = Repo(tmp_path, {"pom.xml": build, source: KOTLIN_BED, tests: KOTLIN_TESTS})
    repo.edit(source, "< 9", "<= 9\n\nfun water(rows: Int) = rows * 2").edit(source, "* 4", "* 5")
    added = """@Test fun `nine fit`() = assertEquals(true, fits(9))
    @Test fun oneFits() = assertEquals(true, fits(1))
    @Test fun waters() = assertEquals(6, water(3))"""
    repo.edit(tests, "// more", added).edit(tests, "@Test fun `holds", "@Ignore @Test fun `holds").commit()
    receipt = provediff.verify(repo.path, probes=0)
    assert_proved_and_caught(receipt, "BedTest#nine fit", "BedTest#oneFits", "BedTest#waters")


def test_java_and_kotlin_statements_report_the_tests_that_run_them(tmp_path):
    need("javac", "mvn")
    java, kotlin, tests = "src/main/kotlin/Rows.java", "src/main/kotlin/Bed.kt", "src/test/kotlin/Beds.kt"
    libraries = ["junit:junit:4.13.2", f"org.jetbrains.kotlin:kotlin-stdlib:{KOTLIN}"]
    files = {
        "pom.xml": pom(dependencies=libraries, plugins=KOTLIN_PLUGIN).replace("<build>", KOTLIN_FOLDERS),
        java: "package garden;\nclass Rows {\n  static int most() { return 9; }\n}\n",
        kotlin: "package garden\nfun plants(n: Int): Int { return n * 4 }\nfun weeds(): Int { return 7 }\n",
        tests: KOTLIN_TESTS.replace("// more", "@Test fun counts() = assertEquals(9, Rows.most())"),
    }
    statements = [
        Statement(file, files[file].count("\n", 0, at) + 1, 0, "", trap=(Patch(at, at, trap),))
        for file in (java, kotlin)
        for trap in [language_of(file).mutations.trap.encode()]
        for at in (found.start() for found in re.finditer("return", files[file]))
    ]
    lines = ReportedLines(statements, MemoryTree(files), tmp_path / "log")
    files |= {file: content.decode() for file, content in lines.overlay.written.items()}

    ran = run_project("maven", tmp_path, files, lambda checkout: attach("maven", checkout, files))

    assert lines.coverage(ran.report.results).hits == {
        Place(java, 3): {TestId(tests, "BedTest#counts")},
        Place(kotlin, 2): {TestId(tests, "BedTest#holds four")},
    }, ran.printed
