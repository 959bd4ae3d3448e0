"""The shell at a real pseudo-terminal."""

import os
import random
import stat
import sys

import pexpect
import pytest

TAB, ENTER = "\t", "\r"


@pytest.fixture
def start(tmp_path):
    rng, shells = random.Random(1), []
    rows = [f"u{n},{20 + n},{'York' if n % 4 else 'Leeds'},{rng.randrange(10**9)}" for n in range(80)]
    (tmp_path / "people.csv").write_text("\n".join(["name,age,town,x", *rows]))

    def spawn(*arguments):
        home = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path / "config")}
        env = os.environ | home | {"TERM": "xterm", "NO_COLOR": "1"}
        command = ["-c", "from grouprec_dsl.app.cli import main; main()", "repl", "--users", "people.csv", *arguments]
        shell = pexpect.spawn(sys.executable, command, cwd=tmp_path, env=env, encoding="utf-8", timeout=60)
        shells.append(shell)
        answer(shell, "80 users")
        return shell

    yield spawn
    for shell in shells:
        shell.close(force=True)


def answer(shell, *texts):
    """Waits for the texts and then the next prompt, and tells it where the cursor is, as a terminal would."""
    for text in (*texts, "\x1b[6n"):
        shell.expect_exact(text)
    shell.send("\x1b[1;1R")
    shell.expect_exact(":help")


def test_typing(start, tmp_path):
    shell = start("-k", "3")
    shell.send('town = "le')
    shell.expect_exact('"Leeds"')
    shell.send(TAB + ENTER + ENTER)
    answer(shell, '20 of 80 users meet town = "Leeds"', "Satisfiable")
    assert "k = 3  |  1 constraint " in shell.before

    shell.send("every user {" + ENTER)
    shell.expect_exact("...>")
    shell.send("my.age > 90" + ENTER + "}" + ENTER)
    answer(shell, "Not satisfiable; 2 of 80")

    shell.send("age > (")
    shell.sendintr()
    answer(shell)
    shell.send("\x1b[200~:undo\n? count(*)\x1b[201~" + ENTER)
    answer(shell, "Removed: every user { my.age > 90 }", "count(*) is 80")
    shell.sendeof()
    shell.expect(pexpect.EOF)
    assert shell.wait() == 0

    (history,) = tmp_path.rglob("history")
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
    shell = start()
    shell.send("\x12Leed")
    shell.expect_exact("town")


def test_ctrl_c_stops_a_solve_and_keeps_the_shell(start):
    shell = start("-k", "40", "-e", "sum(x) = 20000000000.5 - sum(x * age) / 1000003; maximize sum(age)")
    shell.send(":solve --time-limit 600" + ENTER)
    shell.expect_exact("Ctrl-C stops")
    shell.sendintr()
    answer(shell, "The search stopped", "Stopped by Ctrl-C")
    shell.send("? age > 90" + ENTER)
    answer(shell, "9 of 80 users")
    shell.sendeof()
    shell.expect(pexpect.EOF)
    assert shell.wait() == 0
