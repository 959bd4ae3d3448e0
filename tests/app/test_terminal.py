import io
import queue
import signal
from dataclasses import replace
from types import SimpleNamespace

import pytest
from rich.cells import cell_len
from rich.console import Console

import grouprec_dsl as grc
from grouprec_dsl.app import terminal
from grouprec_dsl.app.running import watch


def shown(show, *arguments):
    console = Console(file=io.StringIO(), width=80, color_system=None)
    show(console, *arguments)
    return console.file.getvalue()


def diagnosed(text, word):
    start = text.index(word)
    span = grc.Span(grc.Source("a.grc", text), start, start + len(word))
    return shown(terminal.show_diagnostics, [grc.Diagnostic(span, "wrong", "mend it")]).splitlines()


def test_a_diagnostic():
    assert diagnosed("choose 2 users\navg(agee) > 3\n", "agee") == [
        "a.grc:2:5: error: wrong",
        "  2 | avg(agee) > 3",
        "    |     ^^^^",
        "  hint: mend it",
        "",
    ]


@pytest.mark.parametrize("before", ["\t\t", "名前 = 1 and ", "e\u0301 ", "\x1b[31m", "x" * 5000, "名" * 5000])
@pytest.mark.parametrize("after", ["", " y" * 5000])
def test_the_underline_is_under_the_word(before, after):
    _, line, underline, *_ = diagnosed(f"{before}WORD{after}", "WORD")
    assert cell_len(line[: line.index("WORD")]) == underline.index("^")
    assert underline.count("^") == 4
    assert cell_len(line) <= 80


def test_markup_and_escape_codes_stay_text():
    key = "[red]:smile:\x1b[2J\u202e"
    result = grc.solve('note != "[/b]"', [{"id": key, "note": "\x9b1m\x07"}], k=1)
    text = shown(terminal.show_result, result)
    assert r"[red]:smile:\x1b[2J\u202e  \x9b1m\x07" in text
    assert '"[/b]"' in text
    assert all(character.isprintable() for character in text.replace("\n", ""))


def test_a_large_group_is_summarised_but_broken_constraints_are_all_listed():
    users = [{"id": f"u{n}", "age": n, "constraints": f"avg(age) < {n}"} for n in range(60)]
    result = grc.Workspace.from_text("", users).test(user["id"] for user in users)
    text = shown(terminal.show_result, result)
    assert (text.count("✗"), text.count("by u")) == (30, 30)
    assert "and 20 more" in text
    assert all(user["id"] in text for user in users)
    assert shown(terminal.show_result, result, True).count("✓") == 30


def test_wide_tables_fit():
    users = [{"id": "山" * 90} | {f"column_{n}": "long " * 20 for n in range(9)}]
    text = shown(terminal.show_result, grc.solve(" and ".join(f'column_{n} != "x"' for n in range(9)), users, k=1))
    assert max(map(cell_len, text.splitlines())) <= 80
    assert text.count("山") == 90
    assert "No room for: column_1, column_2," in text


def test_a_long_constraint_breaks_between_its_clauses():
    text = 'include at least 1 user with education = "college graduate" and occupation = "teacher"'
    result = grc.solve(text, [{"education": "college graduate", "occupation": "teacher"}], k=1)
    assert (
        '  ✓  include at least 1 user with education = "college graduate"               1\n'
        '       and occupation = "teacher"\n'
    ) in shown(terminal.show_result, result)


@pytest.mark.parametrize(
    ("user", "headers"),
    [
        ({"id": 7, "Your name": "Ann", "file name": "x"}, "id Your name"),
        ({"last_name": "Lee", "first_name": "Ann"}, "row last_name first_name"),
        ({"name": "Ann Lee", "surname": "Lee"}, "name"),
    ],
)
def test_members_are_shown_by_name_whatever_the_key(user, headers):
    lines = shown(terminal.show_result, grc.solve("", [user], k=1)).splitlines()
    assert lines[lines.index("Members") + 1].split() == headers.split()


def test_an_unproven_group_shows_its_gap():
    result = replace(grc.solve("", [{"score": 200}], k=1), status="feasible", proven=False, bound=203)
    assert "200; no group can beat 203 (a gap of 1.5%)" in shown(terminal.show_result, result)


def test_a_near_miss_is_not_rounded_to_the_limit():
    result = grc.Workspace.from_text("avg(x) >= 40", [{"id": "a", "x": 39.999}]).test(["a"])
    assert "avg(x) >= 40 39.999" in " ".join(shown(terminal.show_result, result).split())


def test_ctrl_c_cancels_then_aborts():
    before = signal.getsignal(signal.SIGINT)
    with watch() as watching:
        signal.raise_signal(signal.SIGINT)
        assert watching.cancel.is_set()
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    assert signal.getsignal(signal.SIGINT) is before


def test_progress_is_drawn_on_a_terminal_and_then_wiped(monkeypatch):
    writes = queue.Queue()
    monkeypatch.setattr("sys.stderr", SimpleNamespace(isatty=lambda: True, write=writes.put, flush=lambda: None))
    with watch() as watching:
        watching.on_progress(grc.Progress(1.0, 17, 18.5))
        while "best so far 17, bound 18.5" not in writes.get(timeout=30):
            pass
    assert writes.queue[-1].isspace()
