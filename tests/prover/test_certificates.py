import json
from copy import deepcopy
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations import InputError, prove, replay
from derivations.verdicts.certificates import digest

FOLDER = Path(__file__).parent / "certificates"
STORED, FORGED = sorted(FOLDER.glob("*.json")), sorted(FOLDER.glob("forged/*.json"))


@cache
def original():
    return prove("SST = SSE + SSG", "intercept").certificate


def resigned(certificate):
    """With the checksum mended, only the proof itself can give a change away."""
    return {**certificate, "digest": digest(certificate)}


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_certificate_of_version_1_is_proved_afresh(path):
    outcome = replay(path)
    assert outcome and "proved afresh" in outcome.message


@pytest.mark.parametrize("path", sorted(FOLDER.glob("2/*.json")), ids=lambda path: path.stem)
def test_a_certificate_of_version_2_replays_with_no_search(path):
    outcome = replay(path)
    assert outcome and "afresh" not in outcome.message


def test_a_changed_certificate_of_version_1_is_not_migrated():
    assert "digest" in replay({**json.loads(STORED[0].read_text()), "proofs": []}).message


def test_a_claim_that_held_only_as_version_1_misread_it_is_not_migrated():
    old = {**json.loads(STORED[0].read_text()), "model": "none", "given": [r"v \in \mathbb{R}^n"]}
    assert "undecided" in replay(resigned({**old, "claim": "(v v^T)^{-1} v v^T = I"})).message


@pytest.mark.parametrize("path", FORGED, ids=lambda path: path.stem)
def test_a_forged_certificate_is_rejected(path):
    assert "refuted" in replay(path).message


@pytest.mark.parametrize(
    "change",
    [
        {"claim": "SST = SSE - SSG"},
        {"claim": "SST = SSE + SSG = 0"},
        {"model": "linear"},
        {"model": "no such model"},
        {"given": ["p > n"]},
        {"proofs": []},
        {"proofs": [None]},
    ],
    ids=str,
)
def test_another_goal_is_rejected_by_the_proof_itself(change):
    assert not replay(resigned({**original(), **change}))


def test_any_step_left_out_is_rejected():
    for k in range(len(original()["proofs"][0]["steps"])):
        certificate = deepcopy(original())
        del certificate["proofs"][0]["steps"][k]
        assert not replay(certificate)


def test_a_witness_that_breaks_the_givens_is_rejected():
    certificate = deepcopy(original())
    certificate["proofs"][0]["witness"]["values"]["X"][0][0] = "7"
    assert "witness" in replay(resigned(certificate)).message


def places(item):
    for key in range(len(item)) if isinstance(item, list) else item if isinstance(item, dict) else ():
        yield item, key
        yield from places(item[key])


@settings(max_examples=300)
@given(st.data())
def test_no_damage_makes_a_false_claim_replay(data):
    certificate = deepcopy({**original(), "claim": "SST = SSE + 2 SSG"})
    junk = (
        st.none() | st.integers(-2, 40) | st.sampled_from(["1/0", "sym", "conclude", "-1", 10**30, 0.5, [], {}, [[]]])
    )
    for _ in range(data.draw(st.integers(1, 3))):
        found = list(places(certificate["proofs"]))
        holder, key = found[data.draw(st.integers(0, len(found) - 1))]
        holder[key] = deepcopy(data.draw(junk))
    assert not replay(resigned(certificate))


@pytest.mark.parametrize("text", ["", "[" * 100_000, "[1]", '{"format": "regproof certificate", "version": 99}'])
def test_what_is_no_certificate_is_an_input_error(text, tmp_path):
    (tmp_path / "c.json").write_text(text)
    with pytest.raises(InputError):
        replay(tmp_path / "c.json")


def test_a_truncated_file_is_an_input_error(tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(original())[:-40])
    with pytest.raises(InputError, match="not whole"):
        replay(tmp_path / "c.json")
