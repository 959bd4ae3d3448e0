"""The shell as a script on a pipe, and the transcript in the manual."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from grouprec_dsl.app.cli import main
from grouprec_dsl.app.repl.commands import COMMANDS

ROOT = Path(__file__).parents[2]
PEOPLE = "name,age,town,score\nAnn,20,Leeds,9\nBo,30,York,8\nCy Lee,40,York,7\nDi,50,Hull,6\nEd,,York,1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    Path("people.csv").write_text(PEOPLE)


def shell(script, arguments="--users people.csv -k 2"):
    result = CliRunner().invoke(main, ["repl", *arguments.split()], input=script)
    assert result.exit_code in (0, 2), result.output
    return result


def last(script, *arguments):
    """What the last line prints."""
    before = shell(script.rpartition("\n")[0], *arguments).output
    return shell(script, *arguments).output.removeprefix(before)


def solved(*arguments):
    result = CliRunner().invoke(main, ["solve", "--format", "json", *arguments])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["groups"][0]["members"]


def test_the_transcript_in_the_manual(monkeypatch):
    monkeypatch.chdir(ROOT)
    manual = (ROOT / "docs/repl.md").read_text(encoding="utf-8")
    arguments, transcript = re.search(r"```console\n\$ grouprec repl (.*?)\n(.*?)```", manual, re.DOTALL).groups()
    lines = transcript.splitlines(keepends=True)
    result = shell("".join(line[5:] for line in lines if line.startswith(("grc> ", "...> "))), arguments)
    assert result.output == "".join(line for line in lines if not line.startswith(("grc> ", "...> ")))
    assert all(f"`{name}" in manual for name in COMMANDS)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("age > 25", "3 of 5 users meet age > 25; unknown for 1"),
        ("avg(age) > 30", "2 users can reach 25 to 45"),
        ("avg(age) > 45", "Not satisfiable; 4 of 5 users eligible. :solve says why."),
        ("? avg(age) > 45", "Not satisfiable; 4 of 5 users eligible.\nNot kept."),
        ("include at most 1 user per town", "York (3)"),
        ("solve", "The best group of 2"),
        ("\\list;", "1  choose 2 users"),
        ("let list = age > 25\nlist", "3 of 5 users meet list"),
        (":group Ann, Bo\navg(age) > 30", "The current group breaks it (25)"),
        (":solve\n? sum(age)", "sum(age) is 50 for the current group"),
        (':solve\nuser "Ann" { exclude "Bo" }', 'breaks `exclude "Bo"` for Ann'),
        ("? avg(age) > 45", "Not kept"),
        ("choose 3 users", "This replaces: choose 2 users"),
        ("maximize sum(age)\nminimize sum(age)\n:solve", "minimize sum(age): 50"),
        ('town = "Yrok"', 'did you mean "York"'),
        (":users town = 'Hull'", "1 of 5 users meet"),
        (":columns", "York (3), Leeds (1), Hull (1)"),
        (":group Ann,Di\nage < 45\n:test", "breaks 1 constraint"),
        (":test Ann,Bo", "meets every hard constraint"),
        (":solve greedy", "not proven best"),
        (":solve --top 2", "Cy Lee"),
        (':solve --include "Cy Lee" --exclude Ann', "maximize sum(score): 15"),
        ("age > 45\n:solve --relax constraints", "No group does better"),
        ("avg(age) > 45\n:solve", "Any one of these changes"),
        (":why cy lee", "a cost of 1"),
        ('item "a" { x = 1 }; item "b" { x = 2 }\nlet score = age * item.x\n:rank --top 1', "1  b           180"),
        (":ast not x", "operand: Column name='x'"),
        (":help solve", "--overlap N"),
        ("help", ":quit"),
        (":group Ann # the best", "1 member: Ann."),
    ],
)
def test_answers(script, expected):
    assert expected in last(script)
    assert shell(script).exit_code == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("agee > 3", "did you mean `age`"),
        ("age > 3; town >", "error"),
        ("choose 3 users; town = York", "text is quoted"),
        ("age > 3 and", "error"),
        ("every user {", "never closed"),
        ('users from "absent.csv"', "no file"),
        (":load absent.grc", "no file"),
        (":load bad.grc", "no column"),
        (":load twice.csv", "also in row"),
        (":load", "something must follow"),
        (":drop 2", "no column `old`"),
        (":drop 1 9", "no statement 9"),
        (":group Ann,Zed", "no user has the key"),
        (":group Ann,ann", "only once"),
        (":solve quickly", "is not one of"),
        (":solve --include 'Ann", "quotation"),
        (":why Ann,Bo", "name one user"),
        (":rank", "no items"),
        (":undo 3", "takes nothing"),
        (":sovle", "did you mean `:solve`"),
        ("?", "nothing to test"),
        (":save people.csv", "holds the data"),
        (":save link.grc --force", "holds the data"),
        (":save bad.grc", "exists already"),
        (":save notes.txt", "must end in .grc"),
        (":save absent/out.grc", "cannot write"),
    ],
)
def test_a_line_that_fails_changes_nothing(line, message):
    Path("bad.grc").write_text("choose 4 users\nheight > 3\n")
    Path("twice.csv").write_text("id,age\na,1\na,2\n")
    Path("link.grc").symlink_to("people.csv")
    files = {path: path.read_bytes() for path in Path().iterdir()}
    start, look = "let old = age > 25\nold\n:group Bo,Di\n", "\n:list\n:group\n:undo\n:solve"
    result = shell(start + line + look)
    assert result.exit_code == 2
    assert message in result.stderr
    assert result.stdout == shell(start + look).stdout
    assert files == {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("script", "statements"),
    [
        ("? age > 25\n? choose 3 users\n? exclude 'Ann'", ["choose 2 users"]),
        ("age > 25 and\n\n  age < 60 # ; (\n", ["choose 2 users", "age > 25 and age < 60"]),
        ("\ufeff:drop 1\r\nage > 1;\r\n", ["age > 1"]),
        ("age > 1\nchoose 3 users\n:undo\n:undo", ["choose 2 users"]),
        ("age > 1\nage > 1\n:drop 2", ["choose 2 users", "age > 1"]),
        ("age > 1\n:reset\nage > 2", ["age > 2"]),
        ("age > 1\n:reset\n:undo", ["choose 2 users", "age > 1"]),
        (":load more.grc\n:load ./more.grc", ["choose 3 users", "age > 5"]),
    ],
)
def test_what_is_kept(script, statements):
    Path("more.grc").write_text("choose 3 users\nage > 5\n")
    assert last(script + "\n:list").splitlines() == [f"  {n}  {text}" for n, text in enumerate(statements, 1)]


def test_quit_ends_a_script():
    assert shell(":quit\nage > 1").output == ""


def test_statements_wait_for_users():
    result = shell("age > 35\n:load people.csv\nchoose 3 users", "")
    assert "No users are loaded" in result.stdout
    assert "Satisfiable at some size" in result.stdout
    assert "Not satisfiable; 2 of 5" in result.stdout


def test_own_constraints_wait_for_their_item():
    Path("own.csv").write_text("name,constraints\nAnn,item.cost < 5\nBo,item.days < 5\n")
    result = shell('item "t" { cost = 1 }\nitem "t" { cost = 1; days = 9 }', "--users own.csv -k 1")
    assert result.exit_code == 0
    assert "stop a solve" in result.stdout
    assert "Satisfiable; 1 of 2" in result.stdout


def test_cells_stay_text():
    Path("odd.csv").write_text("name,note\n[bold]A,\x1b[2Jx\nB,\x1b[2Jx\n")
    output = shell(":users\n:columns\n:group [bold]A", "--users odd.csv").output
    assert "\x1b" not in output
    assert output.count("[bold]A") == 3


def test_a_saved_file_solves_alike_from_anywhere(monkeypatch):
    for name in ("in", "out/deep"):
        Path(name).mkdir(parents=True)
    Path("in/side.csv").write_text("name,pet\nAnn,cat\nBo,dog\nCy Lee,cat\nDi,cat\nEd,cat\n")
    Path("in/trip.grc").write_text(
        'users from "old.csv" with "side.csv"\nlet score = age\nitem "a" { x = 1 }\nitem "b" { x = 45 }\n'
        '# Allergies.\npet = "cat"  # no dogs\nchoose 4 users\n'
    )
    Path("scores.csv").write_text("user,score\nAnn,1\nBo,9\nCy Lee,2\nDi,8\nEd,7\n")
    arguments = "in/trip.grc --users people.csv --scores scores.csv --item b -k 2"
    assert shell("age < item.x\n:save out/deep/t.grc\n:save out/deep/t.grc", arguments).exit_code == 0
    assert solved(*arguments.split(), "-e", "age < item.x") == ["Cy Lee", "Ann"]
    monkeypatch.chdir("out")
    assert solved("deep/t.grc") == ["Cy Lee", "Ann"]
    assert '# Allergies.\npet = "cat"  # no dogs\n' in Path("deep/t.grc").read_text()
