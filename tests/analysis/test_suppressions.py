from tests.analysis.unrun import analyse


def added(before, after):
    return [
        (source.file, each.line)
        for source in analyse(before, after)[0].sources
        for each in source.suppressions
    ]


def test_a_suppression_that_moves_to_another_file_is_not_added_but_its_copy_is():
    line = "const size = file as any\n"
    assert added({"a.ts": line}, {"a.ts": "", "b.ts": line}) == []
    assert added({"a.ts": line}, {"a.ts": "", "b.ts": line, "c.ts": line}) == [("c.ts", 1)]


def test_the_line_that_gained_one_is_named_and_not_one_that_was_only_renamed():
    before, after = "one(a as any)\ntwo(b as any)\n", "first(a as any).x as any\nsecond(b as any)\n"
    assert added({"a.ts": "two(b as any)\n" + before}, {"a.ts": "third(b as any)\n" + after}) == [("a.ts", 2)]
