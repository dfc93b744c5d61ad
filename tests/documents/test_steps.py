"""The steps of `steps.txt`: each is proved, and not with its slip."""

from pathlib import Path

import pytest

from derivations import check

_, *BLOCKS = Path(__file__).with_name("steps.txt").read_text(encoding="utf-8").strip().split("\n\n")


@pytest.mark.parametrize("block", BLOCKS, ids=range(len(BLOCKS)))
def test_a_step_is_proved_and_its_slip_is_not(block):
    text, slip = block.split("\n")
    old, new = (part.strip() for part in slip.split("=>"))
    before, step, _ = text.rsplit("$$", 2)
    assert old in step
    assert check(text=text)[-1].verdict == "proved"
    assert check(text=f"{before}$${step.replace(old, new, 1)}$$")[-1].verdict != "proved"
