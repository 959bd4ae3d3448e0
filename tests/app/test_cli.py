import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pexpect
import pytest
from click.testing import CliRunner

from grouprec_dsl.app.cli import main

USERS = """name,age,team,cost,score,constraints
Ann,34,X,10.50,9,"exclude ""Bob\"""
Bob,41,Y,-5,8,
=1+1,25,Z,7,7,
"Smith, Jo",,X,3,6,
007,55,Y,4,5,
Zoë,60,,4,4,
"""
BEST = ["Ann", "=1+1", "Smith, Jo"]
NO_GROUP = ("-k", "2", "-e", "include at least 1 user per team")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("GROUPREC_DEBUG", "1")
    Path("users.csv").write_text(USERS, "utf-8")
    Path("trip.grc").write_text('users from "users.csv"\nchoose 3 users\nsum(cost) <= 99\n')
    Path("items.csv").write_text("name,top\nlow,30\nhigh,70\nshut,1\n")
    Path("rank.grc").write_text('users from "users.csv"\nitems from "items.csv"\nchoose 1 user\nage <= item.top\n')


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(main, arguments, stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def members(*arguments, status=0):
    return json.loads(run(*arguments, "--format", "json", status=status).stdout)["groups"][0]["members"]


def test_solve_tells_a_person_the_whole_story():
    wishes = "age > 20; include at most 1 user per team; prefer avg(age) > 90"
    assert run("solve", "trip.grc", "-k", "4", "-e", wishes).stdout.splitlines() == [
        "The best group of 4, proven.",
        "maximize sum(score): 25",
        "",
        "Members",
        "  name  score   cost  age  team",
        "  Ann       9  10.50   34  X",
        "  =1+1      7      7   25  Z",
        "  007       5      4   55  Y",
        "  Zoë       4      4   60",
        "",
        "Constraints met",
        "  ✓  sum(cost) <= 99                  25.5",
        "  ✓  age > 20                            4",
        "  ✓  include at most 1 user per team     1",
        "",
        "Members' own constraints met",
        '  ✓  exclude "Bob"  Ann',
        "",
        "Preferences given up",
        "  ✗  prefer avg(age) > 90  43.5",
        "       by the organiser",
        "",
        "5 of 6 users are eligible; the rest are ruled out by",
        "  1  age > 20 (1 with no age)",
        "",
        "Passed over, as `team` is missing: Zoë.",
        "Keys are the column `name`.",
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (("solve", "trip.grc", *NO_GROUP), 1, ["No group is possible", "cannot hold together", "to  choose 3 users"]),
        (("solve", "trip.grc", *NO_GROUP, "--relax", "constraints"), 1, ["breaks 1 constraint. No group does better"]),
        (("solve", "trip.grc", "--method", "greedy", "-k", "1"), 0, ["not proven best"]),
        (("solve", "trip.grc", "-k", "5", "--top", "9"), 0, ["Group 2, objective 30", "in   Bob", "no more groups"]),
        (("solve", "trip.grc", "-e", "prefer avg(age) > 90 worth 2"), 0, ["the worth of what is given up: 20"]),
        (("solve", "--users", "items.csv", "-k", "1"), 0, ["any satisfiable group is an answer"]),
        (("test", "trip.grc", "--group", "ann,zoë", "--group", "Smith, Jo"), 0, ["meets every hard constraint"]),
        (("test", "trip.grc", "--group", 'Ann,Bob,"Smith, Jo"'), 1, ['✗  exclude "Bob"', "by Ann (users.csv:2)"]),
        (("why", "trip.grc", "--user", "bob"), 0, ["Bob is not in", "a cost of 1", "out  Ann"]),
        (("why", "trip.grc", "--user", "Ann"), 0, ["Ann is in", "without Ann has an objective of 21"]),
        (("why", "trip.grc", "--user", "Bob", "-e", "cost > 0"), 0, ["In the way\n  ✗  cost > 0"]),
        (("rank", "rank.grc"), 0, ["1  high          9  proven  Ann", "No group\n  shut  in conflict: age <="]),
        (("rank", "rank.grc", "-e", "age < 5"), 1, ["No group was found for any item"]),
        (("check", "trip.grc"), 0, ["0 errors, 0 warnings; checked against 6 users"]),
        (("check", "-e", "avg(height) > 2"), 0, ["checked without data"]),
    ],
)
def test_answers(arguments, status, said):
    result = run(*arguments, status=status)
    assert [words for words in said if words not in result.stdout] == [], result.stdout
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("solve",), "name a .grc file"),
        (("solve", "trap.grc"), 'did you mean "trip.grc"?'),
        (("solve", "-e", "choose 2 users"), "there are no users"),
        (("solve", "trip.grc", "-e", "agee > 3"), "did you mean `age`?"),
        (("solve", "trip.grc", "--include", "Anne"), '--include: error: no user has the key "Anne"'),
        (("solve", "trip.grc", "--exclude", "gone.csv"), 'there is no file "gone.csv"'),
        (("solve", "trip.grc", "--time-limit", "nan"), "--time-limit: error"),
        (("solve", "trip.grc", "-o", "out.pdf"), "cannot write this kind of file"),
        (("solve", "trip.grc", "-o", "nowhere/out.csv"), "does not exist"),
        (("test", "trip.grc", "--group", ""), "--group: error: the group is empty"),
        (("why", "trip.grc", "--user", "Nobody"), "--user: error"),
    ],
)
def test_bad_input(arguments, said):
    result = run(*arguments, status=2)
    assert said in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("command", ["solve", "check", "fmt"])
def test_a_table_is_not_taken_for_a_program(command):
    assert "'users.csv' is a table" in run(command, "users.csv", status=2).stderr


def test_many_warnings_in_a_program_hide_none_about_its_table():
    Path("users.csv").write_text("name,cost,score\na,1,1\nb,2,1\nc,3,1\nTotal,6,3\n")
    slips = "; ".join(f'name != "x{n}"' for n in range(7))
    shown = run("solve", "trip.grc", "-e", slips).stderr
    assert "this row of totals is left out" in shown
    assert "and 2 more" in shown


def test_scores_are_matched_to_the_catalogue():
    Path("items.csv").write_text("code,top\naB,99\nAb,99\nnew,99\n")
    Path("scores.csv").write_text("user,score,code\nAnn,1,aB\nBob,2,Ab\nBob,3,gone\n")
    catalogue = 'items from "items.csv" key code; scores from "scores.csv"'
    result = run("solve", "rank.grc", "-e", catalogue, "--item", "aB", "--format", "json")
    assert json.loads(result.stdout)["groups"][0]["members"] == ["Ann"]
    assert 'these items are not in "items.csv": "gone"' in result.stderr
    assert 'these items have no score in "scores.csv": "new"' in result.stderr


def test_a_word_of_a_long_header_is_enough_for_a_hint():
    Path("form.csv").write_text("name,What is your budget?\na,1\n")
    shown = run("check", "--users", "form.csv", "-e", "budget > 0", status=2).stderr
    assert "did you mean `what_is_your_budget?`?" in shown


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"lark", "rich", "numpy", "polars"}),
        (["fmt", "--check", "trip.grc"], {"numpy", "polars"}),
        (["check", "-e", "avg(age) > 30"], {"polars", "highspy", "jinja2", "prompt_toolkit"}),
    ],
)
def test_a_light_command_imports_nothing_heavy(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "grouprec_dsl", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    assert {line.rpartition(" ")[2] for line in lines} & {"click", *unwanted} == {"click"}


def test_warnings_and_skipped_users_leave_json_clean():
    Path("users.csv").write_text(USERS + "Typo,30,X,1,99,agee > 3\n", "utf-8")
    assert "users.csv, row 8" in run("solve", "trip.grc", status=2).stderr
    result = run("solve", "trip.grc", "--skip-invalid", "--format", "json")
    assert json.loads(result.stdout)["skipped"] == ["Typo"]
    assert "warning" in result.stderr
    assert "have errors: Typo" in run("solve", "trip.grc", "--skip-invalid").stdout


def test_check_as_json():
    Path("bad.grc").write_text('users from "users.csv"\navg(agee) > 3\nchoose\n')
    report = json.loads(run("check", "bad.grc", "--format", "json", status=2).stdout)
    assert report["ok"] is False
    assert [(each["file"], each["line"]) for each in report["diagnostics"]] == [("bad.grc", 2), ("bad.grc", 3)]
    assert json.loads(run("check", "gone.grc", "--format", "json", status=2).stdout)["diagnostics"]


def test_fmt():
    Path("messy.grc").write_text("choose   3 users # three\n")
    Path("bad.grc").write_text("choose   \n")
    run("fmt", "--check", "messy.grc", status=1)
    assert "choose   3" in Path("messy.grc").read_text()
    tidy = run("fmt", "-", stdin="choose   3 users # three\n").stdout
    run("fmt", "bad.grc", "messy.grc", status=2)
    assert Path("bad.grc").read_text() == "choose   \n"
    assert Path("messy.grc").read_text() == tidy
    assert tidy.split() == ["choose", "3", "users", "#", "three"]
    run("fmt", "--check", "messy.grc")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
@pytest.mark.parametrize("keyed", [True, False])
def test_a_saved_group_reads_back(suffix, keyed):
    if not keyed:
        Path("users.csv").write_text("cost,score\n1,1\n1,7\n2,9\n2,8\n")
    best = members("solve", "trip.grc", "-o", f"booked{suffix}")
    assert best == (BEST if keyed else ["3", "4", "2"])
    assert members("test", "trip.grc", "--group", f"booked{suffix}") == best


def test_replacing_a_drop_out():
    run("solve", "trip.grc", "--include", "Zoë,007", "-o", "booked.csv")
    assert members("solve", "trip.grc", "--include", "booked.csv", "--exclude", "ann") == ["Bob", "007", "Zoë"]


def test_a_key_that_is_also_a_file_is_ambiguous():
    Path("Bob").write_text("Zoë\n", "utf-8")
    assert "both a key and a file" in run("solve", "trip.grc", "--include", "Bob", status=2).stderr
    assert "Zoë" in members("solve", "trip.grc", "--include", "./Bob")
    assert "Bob" in members("solve", "trip.grc", "--include", "Bob,")


@pytest.mark.parametrize(
    ("cell", "in_csv", "in_workbook"),
    [
        ("=1+1", "'=1+1", "=1+1"),
        ("@SUM(1)", "'@SUM(1)", "@SUM(1)"),
        ("-2+3", "'-2+3", "-2+3"),
        ("+44 20 7946", "'+44 20 7946", "+44 20 7946"),
        ("-5", "-5", -5),
        ("10.50", "10.50", 10.5),
        ("007", "007", "007"),
        ("12345678901234567", "12345678901234567", "12345678901234567"),
        ("<r>x</r>", "<r>x</r>", "<r>x</r>"),
        ("http://example.org", "http://example.org", "http://example.org"),
    ],
)
def test_cells_come_out_as_they_went_in(cell, in_csv, in_workbook):
    Path("one.csv").write_text(f"name,note\nAnn,{cell}\n")
    printed = run("solve", "--users", "one.csv", "-k", "1", "--format", "csv", "-o", "out.xlsx").stdout
    assert list(csv.reader(io.StringIO(printed))) == [["name", "note"], ["Ann", in_csv]]
    written = openpyxl.load_workbook("out.xlsx")["Members"]["B2"]
    assert (written.value, written.data_type) == (in_workbook, "s" if isinstance(in_workbook, str) else "n")


def test_a_workbook_lists_the_constraints():
    run("solve", "trip.grc", "-o", "out.xlsx")
    rows = [row[:4] for row in openpyxl.load_workbook("out.xlsx")["Constraints"].values]
    assert rows[1:] == [("sum(cost) <= 99", None, True, 20.5), ('exclude "Bob"', "Ann", True, None)]


def test_a_cell_too_long_for_excel_is_refused_and_nothing_is_left_behind():
    Path("one.csv").write_text(f"name,note\nAnn,{'x' * 40_000}\n")
    before = set(Path().iterdir())
    assert "Excel's limits" in run("solve", "--users", "one.csv", "-k", "1", "-o", "out.xlsx", status=2).stderr
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    ("arguments", "label", "values"),
    [(("solve", "trip.grc", "--top", "2"), "group", [*"111222"]), (("rank", "rank.grc"), "item", ["high", "low"])],
)
def test_several_groups_are_told_apart(arguments, label, values):
    rows = csv.DictReader(io.StringIO(run(*arguments, "--format", "csv").stdout))
    assert [row[label] for row in rows] == values


@pytest.mark.parametrize("target", ["users.csv", "./users.csv", "soft.csv", "hard.csv", "booked.csv"])
def test_no_input_is_overwritten(target):
    Path("soft.csv").symlink_to("users.csv")
    os.link("users.csv", "hard.csv")
    Path("booked.csv").write_text("Ann\n")
    before = Path(target).read_bytes()
    assert "would overwrite" in run("solve", "trip.grc", "--include", "booked.csv", "-o", target, status=2).stderr
    assert Path(target).read_bytes() == before


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_no_group_keeps_an_earlier_table(name):
    run("solve", "trip.grc", "-o", name)
    before = Path(name).read_bytes()
    assert "was not written" in run("solve", "trip.grc", *NO_GROUP, "-o", name, status=1).stderr
    assert Path(name).read_bytes() == before


def test_help_imports_nothing_heavy():
    started = subprocess.run([sys.executable, "-X", "importtime", "-m", "grouprec_dsl", "-h"], capture_output=True)
    imported = {line.rpartition("|")[2].strip() for line in started.stderr.decode().splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "polars", "lark", "rich"}


def test_shell_completion():
    asked = {"_GROUPREC_COMPLETE": "bash_complete", "COMP_WORDS": "grouprec solve --method gr", "COMP_CWORD": "3"}
    assert CliRunner().invoke(main, prog_name="grouprec", env=asked).stdout == "plain,greedy\n"


def test_a_closed_pipe_is_quiet_and_the_file_is_saved():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "grouprec_dsl", "solve", "trip.grc", "-o", "out.csv"]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert ended.stderr == b""
    assert "Ann" in Path("out.csv").read_text("utf-8")


def test_ctrl_c_prints_the_groups_so_far():
    # The list is longer than a terminal's buffer, so the command cannot end before it is interrupted.
    Path("many.csv").write_text("id,score\n" + "".join(f"u{n},{n}\n" for n in range(300)))
    arguments = ["-m", "grouprec_dsl", "solve", "--users", "many.csv", "-k", "20", "--top", "2000"]
    with pexpect.spawn(sys.executable, arguments, env=os.environ | {"TERM": "xterm"}, timeout=60) as terminal:
        terminal.expect("Group 1")
        terminal.sendintr()
        terminal.expect("Stopped by Ctrl-C")
        assert b"maximize sum(score): 5790" in terminal.before
        assert b"Group 2000" not in terminal.before
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 130
