"""What a user reads is what stands in the transcripts in printed/. The numbers are checked by other tests."""

import doctest
from pathlib import Path

import pytest

TRANSCRIPTS = sorted(Path(__file__).parents[1].glob("*/printed/*.txt"))


@pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
def test_the_transcript_is_reproduced(path):
    outcome = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed
