import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from derivations import check
from derivations.cli.main import main
from derivations.errors import InputError

EXAMPLE = str(Path(__file__).parents[2] / "examples" / "notes.md")
HOSTILE = r"$$ (a + b)^T c = a^T c - b^T c $$ <script>alert(1)</script> %0A::warning::x"


def test_the_example_shows_its_slip(capsys):
    assert main(["check", EXAMPLE]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].endswith("notes.md:16:6: error[false-claim]: this does not hold")
    assert lines[2:4] == [r"16 |   &= \sigma^2 (I + H)", "   |      ^^^^^^^^^^^^^^^^"]
    assert any(r"\sigma^2 (I - H)" in line and "help" in line for line in lines)
    assert "8 proved, 1 refuted" in lines[-2]


def test_json_has_a_line_for_each_relation(capsys):
    main(["check", "--json", EXAMPLE])
    findings = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(findings) == len(check(EXAMPLE))
    assert {"file", "cell", "line", "end_line", "column", "verdict", "claim", "message"} <= findings[0].keys()


def test_exit_status(write, tmp_path, capsys):
    assert main(["check", str(write("a.md", "$a + b = b + a$"))]) == 0
    assert main(["check", "--exit-zero", EXAMPLE]) == 0
    assert main(["check", str(tmp_path / "absent.md")]) == 2
    assert "no such file" in capsys.readouterr().err


def test_an_annotation_is_one_line(write, capsys):
    main(["check", "--github", str(write("a,b.md", HOSTILE))])
    annotation, _summary, _coverage = capsys.readouterr().out.splitlines()
    assert annotation.startswith("::error title=regproof (false-claim),file=")
    assert "a%2Cb.md,line=1" in annotation
    assert "%250A::warning" in annotation


def test_a_report_never_replaces_a_document(write):
    notes = write("a.md", HOSTILE)
    assert main(["check", str(notes), "--report", str(notes)]) == 2
    assert notes.read_text(encoding="utf-8") == HOSTILE


def test_several_processes_give_the_same_findings(write):
    notes = write("a.md", "\n\n".join(f"$$ (a + {k} b)^T c = a^T c + {k + (k == 7)} b^T c $$" for k in range(2, 50)))
    assert [f.to_json() for f in check(notes, jobs=2)] == [f.to_json() for f in check(notes)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal and process groups")
def test_an_interrupt_ends_quietly(write):
    notes = write("a.md", Path(EXAMPLE).read_text(encoding="utf-8") * 300)
    reader, terminal = os.openpty()
    command = [sys.executable, "-c", "from derivations.cli.main import main; exit(main())", "check", str(notes)]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a job in the background inherits ignoring it
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, start_new_session=True, preexec_fn=heed) as run:
        shown = os.read(reader, 100)
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait(60) == 130
    os.write(terminal, b"end")
    shown += os.read(reader, 100_000)
    os.close(reader)
    os.close(terminal)
    assert b"checked" in shown
    assert b"Traceback" not in shown


def test_a_given_that_cannot_be_read_is_an_error(capsys):
    assert main(["check", EXAMPLE, "--given", "x >"]) == 2
    assert "`x >`: this given cannot be read" in capsys.readouterr().err


def test_a_missing_file_cannot_pass_for_a_clean_one(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        check(tmp_path / "typo.md")
