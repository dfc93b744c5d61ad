"""Certificates: a claim as it was typed, with a proof and a witness for each step of its chain."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from derivations.errors import InputError
from derivations.files import read_text
from derivations.instances import Instance, check_witness
from derivations.kernel import certificate as kernel
from derivations.kernel.algebra import RuleError
from derivations.latex import read_claim
from derivations.models import BUILT_IN, find_model
from derivations.verdicts.judgement import Judgement

FORMAT, VERSION = "regproof certificate", 1


@dataclass(frozen=True)
class Replay:
    """The outcome of checking a certificate. It is true if the certificate was accepted."""

    accepted: bool
    message: str

    def __bool__(self) -> bool:
        return self.accepted


def digest(certificate: Mapping[str, Any]) -> str:
    """A checksum of all the rest. It shows that a file was changed; the proof stands without it."""
    content = {key: value for key, value in certificate.items() if key != "digest"}
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def make(claim: str, model: str, given: Sequence[str], judgements: Sequence[Judgement]) -> dict[str, Any]:
    if model not in BUILT_IN:  # a user's model is written out, so that the certificate stands alone
        model, given = "none", [*find_model(model).givens, *given]
    proofs = [{"witness": j.witness.to_json(), **j.proof.to_json()} for j in judgements if j.witness and j.proof]
    content = {
        "format": FORMAT,
        "version": VERSION,
        "claim": claim,
        "model": model,
        "given": [*given],
        "proofs": proofs,
    }
    return {**content, "digest": digest(content)}


def load(path: str | Path) -> Any:
    try:
        return json.loads(read_text(path))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a certificate: it is not whole, valid JSON ({error})") from error


def replay(certificate: Mapping[str, Any] | str | Path) -> Replay:
    """Check a certificate, or the file that holds one, against its own claim, model and givens. Nothing is searched."""
    data = load(certificate) if isinstance(certificate, str | Path) else certificate
    if not isinstance(data, Mapping) or data.get("format") != FORMAT:
        raise InputError("this is not a regproof certificate; `regproof prove --certificate FILE` writes one")
    if data.get("version") != VERSION:
        raise InputError(
            f"the certificate is of format version {data.get('version')!r}, but this regproof reads {VERSION}"
        )
    claim, model, given, proofs = (data.get(key) for key in ("claim", "model", "given", "proofs"))
    if not (isinstance(claim, str) and isinstance(model, str) and isinstance(given, list) and isinstance(proofs, list)):
        return Replay(False, "it lacks its claim, model, givens or proofs")
    try:
        fault = _fault(claim, model, given, proofs)
    except InputError as error:
        return Replay(False, str(error))
    if fault is None and data.get("digest") != digest(data):
        fault = "it was changed after it was written: its digest does not match"
    return Replay(fault is None, fault or f"{claim} holds for all sizes in the model `{model}`")


def _fault(claim: str, model: str, given: list[Any], proofs: list[Any]) -> str | None:
    if not all(isinstance(text, str) for text in given):
        return "its givens are not text"
    read = read_claim(claim, model, given)
    if len(proofs) != len(read.relations):
        return f"the claim has {len(read.relations)} relations, but there are {len(proofs)} proofs"
    for k, (relation, proof) in enumerate(zip(read.relations, proofs, strict=True), 1):
        try:
            kernel.replay(read.context, relation, proof)
            witness = Instance.from_json(proof.get("witness"), read.context, relation)
        except (RuleError, ValueError) as error:
            return f"proof {k}, {error}"
        if not check_witness(read.context, relation, witness):
            return f"proof {k}: its witness does not satisfy the givens and side conditions"
    return None
