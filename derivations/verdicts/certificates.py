"""Certificates: a claim as it was typed, with a proof and a witness for each step of its chain."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from derivations.errors import InputError
from derivations.files import read_text
from derivations.instances import Instance, NoValueError
from derivations.instances.budget import Budget
from derivations.instances.checking import check_witness, outcome
from derivations.instances.evaluation import Valuation
from derivations.kernel.algebra import RuleError
from derivations.kernel.theorem import check
from derivations.latex import Claim, read_claim
from derivations.models import BUILT_IN, find_model
from derivations.terms import Context, Relation
from derivations.verdicts.degeneracy import as_meant
from derivations.verdicts.judgement import Judgement, judge

FORMAT, VERSION = "regproof certificate", 2
MIGRATED = (1,)  # versions whose steps today's kernel does not take: their claims are proved afresh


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
    """Check a certificate, or the file that holds one, against its own claim, model and givens.

    Nothing is searched, unless the certificate is of an older version: then its claim is proved afresh.
    """
    data = load(certificate) if isinstance(certificate, str | Path) else certificate
    if not isinstance(data, Mapping) or data.get("format") != FORMAT:
        raise InputError("this is not a regproof certificate; `regproof prove --certificate FILE` writes one")
    version = data.get("version")
    if version not in (VERSION, *MIGRATED):
        raise InputError(f"the certificate is of format version {version!r}, but this regproof reads 1 to {VERSION}")
    claim, model, given, proofs = (data.get(key) for key in ("claim", "model", "given", "proofs"))
    if not (isinstance(claim, str) and isinstance(model, str) and isinstance(given, list) and isinstance(proofs, list)):
        return Replay(False, "it lacks its claim, model, givens or proofs")
    if not all(isinstance(text, str) for text in given):
        return Replay(False, "its givens are not text")
    if data.get("digest") != digest(data):
        return Replay(False, "it was changed after it was written: its digest does not match")
    try:
        read = read_claim(claim, model, given)
    except InputError as error:
        changed = f"the certificate is of version {version}, whose notation has changed: " * (version != VERSION)
        return Replay(False, f"{changed}{error}")
    holds = f"{claim} holds for all sizes in the model `{model}`"
    if version == VERSION:
        fault = _fault(read, proofs)
        return Replay(fault is None, fault or holds)
    for relation in read.relations:
        if (found := as_meant(read, judge(read.context, relation))).verdict != "proved":
            why = f"its claim was tried afresh, and is {found.verdict}: {found.message}"
            return Replay(False, f"the certificate is of version {version}, so {why}")
    return Replay(True, f"{holds} (proved afresh, since the certificate is of version {version})")


def _fault(read: Claim, proofs: list[Any]) -> str | None:
    if len(proofs) != len(read.relations):
        return f"the claim has {len(read.relations)} relations, but there are {len(proofs)} proofs"
    for k, (relation, proof) in enumerate(zip(read.relations, proofs, strict=True), 1):
        try:
            check(read.context, relation, proof)
            witness = Instance.from_json(proof.get("witness"), read.context, relation)
        except (RuleError, ValueError) as error:
            return f"proof {k}, {error}"
        if not check_witness(read.context, relation, witness):
            return f"proof {k}: its witness does not satisfy the givens and side conditions"
        if _fails_on(witness, read.context, relation):
            return f"proof {k}: the claim is false on its witness"
    return None


def _fails_on(witness: Instance, context: Context, relation: Relation) -> bool:
    try:
        found = outcome(Valuation(witness, context, Budget()), relation)
    except NoValueError:
        return True
    return found is None or found[0].status == "fails"
