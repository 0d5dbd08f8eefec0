import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from provediff.study.labelling.spreadsheet import read_csv, to_csv
from tests.study.results import NOT_PROVEN, Results

NOTE = '=SUM(A1); déjà "vu",\n-2'


@pytest.fixture
def study(tmp_path):
    study = Results(tmp_path)
    finding = replace(NOT_PROVEN, title="=1+1", detail="@cmd by Sam Sample\n+x;=2")
    study.keys = [study.add(finding, author="Sam Sample")[0] for _ in range(3)]
    study.sheet = tmp_path / "sheet.csv"
    return study


def exported(study, *arguments):
    assert study.command("label", "--export", study.sheet, *arguments) == 0
    with study.sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def written(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def imported(study, content, *arguments):
    study.sheet.write_bytes(content if isinstance(content, bytes) else content.encode())
    return study.command("label", "--import", study.sheet, *arguments)


def stored(study):
    return sorted(
        (each.finding, each.judgement, each.labeller, each.kind, each.note) for each in study.folder.labels()
    )


def test_a_sheet_is_blind_has_no_formula_and_no_other_labellers_labels(study):
    study.label("other", study.keys, ["wrong"] * 3)
    header, *rows = exported(study, "--labeller", "me")
    assert ",".join(header) == "key,finding id,severity,title,place,evidence,label,labeller,kind,note"
    assert {tuple(row[3:]) for row in rows} == {
        ("'=1+1", "shop.py:2", "'@cmd by [hidden]\n'+x;'=2", "", "me", "person", "")
    }


def test_an_export_does_not_overwrite_labels_that_were_never_imported(study):
    work = f"key,label\n{study.keys[0]},Real\n"
    study.sheet.write_text(work)
    assert study.command("label", "--export", study.sheet) == 2
    assert study.sheet.read_text() == work
    assert imported(study, work, "--labeller", "me") == 0
    assert len(exported(study)) == 4


SAVED_AS = {
    "as exported": written,
    "semicolons": lambda rows: written(rows, ";"),
    "UTF-16 with tabs": lambda rows: written(rows, "\t").encode("utf-16"),
    "a sep line": lambda rows: ("sep=;\r\n" + written(rows, ";")).encode("utf-8-sig"),
    "title and blank rows": lambda rows: written([["Labels, key"], [], rows[0], [""] * 10, *rows[1:], []]),
    "capitals and spaces": lambda rows: written(
        [[f" {cell.upper()} " for cell in row[:9]] + row[9:] for row in rows]
    ),
    "columns moved": lambda rows: written([["x", *row[::-1]] for row in rows]),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_labels_come_back_from_a_spreadsheet_once(study, save, capsys):
    study.label("me", study.keys[:2], ["real", "harmless"], note=NOTE)
    rows, before = exported(study, "--labeller", "me"), stored(study)
    study.folder.labels_file.unlink()

    for _ in range(2):
        assert imported(study, save(rows), "--labeller", "me") == 0
        assert stored(study) == before
    said = capsys.readouterr().out
    assert "2 new, 1 without a label" in said and "2 already there" in said


def test_one_bad_row_stops_the_import_and_each_is_named_by_line(study, capsys):
    one, two, three = study.keys
    rows = [
        ["key", "label", "note"],
        [one, "real", "two\nlines"],
        [two, "rael"],
        ["f0", "real"],
        [one, "wrong"],
        [three, "real", "é"],
    ]

    assert imported(study, written(rows).encode("cp1252"), "--labeller", "me") == 2

    errors = dict(re.findall(r"line (\d): (.*)", capsys.readouterr().err))
    expected = {"4": '"rael" is no label', "5": "no finding", "6": "Line 2", "7": "CSV UTF-8"}
    assert errors.keys() == expected.keys() and all(expected[line] in errors[line] for line in errors)
    assert not stored(study)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no header row"),
        ('key,label,note\n{0},real,"open\n{1},real,\n', "line 2"),
        ("key,label,note\n{0},real,one, two\n", "more cells"),
        ("key,label,label\n{0},real,wrong\n", "two columns"),
        ("key,label\n{0},real\n", "No labeller"),
        ("key,label,labeller\n{0},real,new\n", "person or a model"),
        ("key,label,labeller,kind\n{0},real,new,robot\n", "no kind"),
    ],
)
def test_an_ambiguous_sheet_is_refused(study, capsys, text, complaint):
    assert imported(study, text.format(*study.keys)) == 2
    assert complaint in capsys.readouterr().err


def test_a_models_draft_never_comes_back_as_a_persons_label(study):
    study.label("drafter", study.keys, ["real"] * 3, "model")
    rows, before = exported(study, "--labeller", "drafter", "--model"), stored(study)
    unsigned = [row[:7] for row in rows]

    assert imported(study, written(rows), "--labeller", "me") == 2
    assert imported(study, written(unsigned), "--labeller", "me") == 2
    assert imported(study, written(rows).replace("drafter,model", "me,person")) == 2
    assert imported(study, written(rows).replace("drafter,model", "drafter,person")) == 2
    study.folder.labels_file.unlink()
    assert imported(study, written(rows)) == 0
    assert stored(study) == before


@given(st.lists(st.text("='+-@;,\"\t\n aé").map(lambda text: text.strip() + "x"), min_size=1, max_size=4))
def test_any_cell_stays_text_and_comes_back_unchanged(tmp_path_factory, cells):
    file = tmp_path_factory.getbasetemp() / "cells.csv"
    text = to_csv([["key", "note"], *(["k", cell] for cell in cells)])
    file.write_bytes(text.encode())
    assert [row["note"] for _, row in read_csv(file, ["key", "note"])] == cells
    assert not re.search(r'(?:[;\t\n]|\nk,)[" ]*[=+@-]', text)
