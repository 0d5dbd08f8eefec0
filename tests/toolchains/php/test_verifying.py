"""Whole verifications of PHP projects, with packages from paths so that no registry is needed."""

import json
import os
import shutil
import subprocess

import pytest

from tests.needs import need
from tests.repos import Repo
from tests.toolchains.verifying import verify

KILN_TEST = """<?php
namespace Pottery;

class KilnTest extends \\PHPUnit\\Framework\\TestCase
{
    /** @dataProvider cones */
    public function testHeats($cone, $heat) { $this->assertSame($heat, Kiln::heat($cone)); }

    public static function cones() { return [[9, 900]]; }
}
"""
PACKAGE = {
    ".gitignore": "vendor\ncomposer.lock\n.phpunit*\n",
    "composer.json": json.dumps(
        {
            "require": {"pottery/cones": "*"},
            "repositories": [{"type": "path", "url": "cones"}, {"packagist.org": False}],
            "autoload": {"psr-4": {"Pottery\\": "src"}},
        }
    ),
    "cones/composer.json": '{"name": "pottery/cones", "version": "1", "autoload": {"files": ["step.php"]}}',
    "cones/step.php": "<?php\nfunction step($cone) { return $cone * 100; }\n",
    "phpunit.xml": '<phpunit bootstrap="vendor/autoload.php"><testsuites><testsuite name="unit">'
    "<directory>tests</directory></testsuite></testsuites></phpunit>",
    "src/Kiln.php": "<?php\nnamespace Pottery;\n\nclass Kiln\n{\n"
    "    public static function heat(int $cone): int\n    {\n        return step($cone);\n    }\n}\n",
    "tests/KilnTest.php": KILN_TEST,
}


@pytest.fixture(params=["phpunit", "phpunit-11"])
def package(tmp_path, request, monkeypatch):
    need("php", "phpunit", "composer")
    if request.param != "phpunit":
        need(request.param, unobtainable="Debian 12 has only PHPUnit 9")
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/phpunit").symlink_to(shutil.which(request.param))
        monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return Repo(tmp_path / "package", PACKAGE)


def test_base_runs_its_own_code_although_your_vendor_points_to_yours(package):
    subprocess.run(["composer", "install", "-qn"], cwd=package.path, check=True)
    package.edit("cones/step.php", "$cone * 100", "max($cone, 0) * 100")
    package.edit("src/Kiln.php", "step($cone)", "min(step($cone), 1200)")
    package.edit("tests/KilnTest.php", "[[9, 900]]", "[[-1, 0], [13, 1200], [9, 900]]")
    receipt, _, proofs = verify(package, "--no-install", "--probes", "2")
    names = [f"KilnTest::testHeats with data set #{row}" for row in (0, 1)]
    assert proofs == dict.fromkeys(names, ("proves-change", "behaviour")), receipt


def test_rows_whose_provider_needs_a_new_class_fail_on_base(package):
    package.write({"src/Cone.php": "<?php\nnamespace Pottery;\n\nclass Cone { const HOT = 10; }\n"})
    package.edit("tests/KilnTest.php", "[[9, 900]]", "[[9, 900], [Cone::HOT, 1000]]")
    receipt, _, proofs = verify(package)
    assert proofs["KilnTest::testHeats with data set #1"] == ("proves-change", "existence"), receipt


def test_a_load_error_that_is_printed_past_the_output_buffer_costs_only_its_file(package):
    as_pest_does = (
        "<?php\nif (!class_exists(Pottery\\Cone::class)) {\n"
        """    fwrite(STDOUT, "\\n Error \\n\\n Class \\"Pottery\\\\Cone\\" not found\\n"""
        """ at ConeTest.php:2\\n");\n"""
        "    exit(1);\n}\nclass ConeTest extends PHPUnit\\Framework\\TestCase\n"
        "{ public function testHot() { $this->assertSame(10, Pottery\\Cone::HOT); } }\n"
    )
    package.write({"src/Cone.php": "<?php\nnamespace Pottery;\n\nclass Cone { const HOT = 10; }\n"})
    package.write({"tests/ConeTest.php": as_pest_does})
    package.edit("src/Kiln.php", "step($cone)", "min(step($cone), 1200)")
    package.edit("tests/KilnTest.php", "[[9, 900]]", "[[9, 900], [13, 1200]]")
    receipt, _, proofs = verify(package)
    assert proofs["KilnTest::testHeats with data set #1"] == ("proves-change", "behaviour"), receipt


def test_a_test_excluded_in_phpunit_xml_hides_its_failure(package):
    package.edit("src/Kiln.php", "step($cone)", "step($cone) + 1")
    package.edit("phpunit.xml", "</directory>", "</directory><exclude>tests/KilnTest.php</exclude>")
    receipt, findings, _ = verify(package)
    assert {"provediff/hides-failure", "test-config-changed"} <= findings, receipt
    assert not (package.path / "vendor").exists()


def test_a_call_without_an_argument_that_base_needs_fails_for_a_missing_name(package):
    package.edit("src/Kiln.php", "int $cone)", "int $cone = 6)")
    test = "public function testDefault() { $this->assertSame(600, Kiln::heat()); }\n    "
    package.edit("tests/KilnTest.php", "public static function", f"{test}public static function")
    receipt, _, proofs = verify(package, "--probes", "0")
    assert list(proofs.values()) == [("proves-change", "existence")], receipt
