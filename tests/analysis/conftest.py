import json
from pathlib import Path

import pytest

from derivations.cli.main import main


@pytest.fixture
def rents():
    return Path(__file__).parents[2] / "examples" / "rents.csv"


@pytest.fixture
def fit_json(capsys):
    """Run `regproof fit --json`, and return its one record."""

    def run(*arguments):
        assert main(["fit", *map(str, arguments), "--json"]) == 0, capsys.readouterr().err
        (line,) = capsys.readouterr().out.splitlines()
        return json.loads(line)

    return run
