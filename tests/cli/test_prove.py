import json
import subprocess
import sys
from importlib.metadata import version

import pytest

from derivations.cli.main import COMMANDS, main

WHITENING = [r"P, \Lambda \in \mathbb{R}^{n \times n}", "P^T P = I", r"V = P^T \Lambda P", r"D := \Lambda^{-1/2} P"]


def records(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (["SST = SSE + SSG", "--model", "intercept"], "proved", 0),
        (["SST = SSE + SSG"], "refuted", 1),
        (["H^{-1} = H"], "undecided", 3),
        (["v = 0", "--given", r"Hv = \lambda v"], "refuted", 1),
        ([r"D V D^T = D P^T \Lambda P D", "--model", "gls", *(f"--given={g}" for g in WHITENING)], "refuted", 1),
        (["H = (("], "unread", 2),
        ([r"-H^2=-H"], "proved", 0),
    ],
)
def test_verdict_and_exit_status(arguments, verdict, status, capsys):
    assert main(["prove", *arguments, "--json"]) == status
    [record] = records(capsys)
    assert record["verdict"] == verdict
    assert {"seconds", "conditions", "steps", "counterexample", "fix"} <= record.keys()


def test_the_first_bad_step_of_a_chain_is_named(capsys):
    assert main(["prove", r"HH = H = I = I"]) == 1
    assert capsys.readouterr().out.startswith("refuted: step 2 of 3")


def test_a_side_condition_is_listed(capsys):
    main(["prove", "A A^{-1} = I", "--model", "none", "--json"])
    assert records(capsys)[0]["conditions"]


def test_a_chain_from_the_course_notes(shared, capsys):
    line = (shared / "notes" / "course" / "sta302.md").read_text(encoding="utf-8").splitlines()[263]
    assert main(["prove", line]) == 0
    assert "all 8 steps" in capsys.readouterr().out


def test_a_certificate_is_stored_and_replayed(tmp_path, capsys):
    path = tmp_path / "hat.json"
    assert main(["prove", "HH = H", "--certificate", str(path)]) == 0
    assert main(["replay", str(path)]) == 0
    stored = path.read_text()
    assert main(["prove", "HH = I", "--certificate", str(path)]) == 1
    assert path.read_text() == stored
    path.write_text(stored.replace("HH = H", "HH = I"))
    assert main(["replay", str(path)]) == 1


def test_a_faulty_line_of_a_claim_file_costs_that_line_only(tmp_path, capsys):
    path = tmp_path / "claims.jsonl"
    lines = ['{"ID": "a", "Claim": "HH = H"}', "", '{"claim": "\\beta = 0"}', "oops", '{"claim": "H = I", "id": 7}']
    path.write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert main(["prove", "--file", str(path), "--json"]) == 1
    found = records(capsys)
    assert [(r["id"], r["verdict"]) for r in found] == [("a", "proved"), (3, "unread"), (4, "unread"), (7, "refuted")]
    assert "backslash" in found[1]["message"]


@pytest.mark.parametrize(
    "arguments", [["prove", "--file", "absent"], ["prove", "H = H", "--model", "x"], ["replay", "."]]
)
def test_bad_usage_is_one_line_on_standard_error(arguments, capsys):
    assert main(arguments) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as stop:
        main([command, "--help"])
    assert stop.value.code == 0
    assert f"usage: regproof {command}" in capsys.readouterr().out


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "many.jsonl").write_text('{"claim": "HH = H"}\n' * 2000)
    command = [sys.executable, "-m", "derivations", "prove", "--file", tmp_path / "many.jsonl", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(("form", "mark"), [("latex", r"\begin{align*}"), ("markdown", r"\begin{aligned}")])
def test_a_proof_can_be_pasted_with_its_conditions(form, mark, capsys):
    assert main(["prove", "A A^{-1} A = A", "--model", "none", "--format", form]) == 0
    out = capsys.readouterr().out
    assert mark in out and r"provided $\det(A) \ne 0$" in out


def test_latex_for_a_false_claim_is_all_comment(capsys):
    assert main(["prove", "H = I", "--format", "latex"]) == 1
    out = capsys.readouterr().out
    assert out.startswith("% refuted") and all(line.startswith("%") for line in out.splitlines())


def test_a_claim_without_quotes_gets_advice(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["prove", "HH", "=", "H"])
    error = capsys.readouterr().err
    assert stop.value.code == 2 and "usage: regproof prove" in error and "single quotes" in error


def test_the_version_is_shown(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["--version"])
    assert (stop.value.code, capsys.readouterr().out) == (0, f"regproof {version('regproof')}\n")
