"""Run one check and turn what it observed into a finding."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from certify.finding import Finding, Observation, Verdict
from theory import ProofError, Statement, verify
from theory.describe import describe

from .faults import Fault
from .registry import Check
from .run import Run, Settings, Skip, Undecided
from .tally import Tally

THOROUGH_FACTOR = 5
KEPT_OBSERVATIONS = 200


def execute(check: Check, settings: Settings) -> Finding:
    """Verify the proof, if there is one, and run the cases."""
    blank = blank_finding(check, settings)
    flaw = proof_flaw(check.statement)
    try:
        tally, open_cases = run_cases(check, check.statement, settings)
    except Skip as reason:
        return replace(blank, verdict="skipped", detail=str(reason))
    proved = bool(check.statement.proof) and not flaw
    verdict: Verdict
    verdict, detail = tally.verdict(proved=proved)
    if flaw:
        verdict, detail = "violated", f"{flaw}. {detail}".strip()
    elif open_cases and not tally.instances:
        verdict, detail, proved = "undecided", open_cases[0], False
    elif open_cases:
        tally.notes.append(f"Cases left out: {len(open_cases)}. {open_cases[0]}")
    return replace(
        blank,
        verdict=verdict,
        detail=detail,
        evidence="symbolic" if proved else check.evidence,
        instances=tally.instances,
        worst_ratio=tally.worst_ratio,
        notes=tally.notes,
        observations=_thinned(tally.observations),
        exhibits=tally.exhibits,
        extra={**blank.extra, "floor": tally.largest_floor},
    )


def blank_finding(check: Check, settings: Settings) -> Finding:
    """The finding before anything has run."""
    statement = check.statement
    command = ["python", "-m", "certify", "report", "--only", statement.id, "--seed", str(settings.seed)]
    command += ["--thorough"] * settings.thorough
    command += ["--matrix", settings.matrix_source] * bool(settings.matrix_source)
    return Finding(
        statement.id,
        "undecided",
        check.evidence,
        instances=0,
        worst_ratio=None,
        reproduce=shlex.join(command),
        title=statement.title,
        allowance=check.allowance,
        statement=describe(statement),
        extra={"instance_evidence": check.evidence, "faults": [fault.description for fault in check.faults]},
    )


def proof_flaw(statement: Statement) -> str:
    try:
        if statement.proof:
            verify(statement)
    except ProofError as error:
        return f"The proof fails: {error}"
    return ""


def run_cases(
    check: Check, statement: Statement, settings: Settings, *, until_broken: bool = False
) -> tuple[Tally, list[str]]:
    """The tally, and the reasons why some cases could not be decided."""
    tally, open_cases = Tally(statement, check.allowance), []
    for index in range(check.cases * (THOROUGH_FACTOR if settings.thorough and check.cases > 1 else 1)):
        try:
            check.function(Run(tally, settings, index))
        except Undecided as reason:
            open_cases.append(str(reason))
        if until_broken and tally.broken:
            break
    return tally, open_cases


def catches(check: Check, fault: Fault, settings: Settings) -> set[str]:
    """Which of "proof" and "instances" turn `violated` once the fault is planted."""
    with fault.planted(check.statement) as statement:
        tally, _ = run_cases(check, statement, settings, until_broken=True)
        outcomes = {"proof": proof_flaw(statement), "instances": tally.verdict(proved=True)[0] == "violated"}
    return {name for name, caught in outcomes.items() if caught}


def _thinned(observations: Sequence[Observation]) -> list[Observation]:
    """The worst first, then an even selection of the rest."""
    ranked = sorted(observations, key=lambda o: -o.ratio if o.ratio is not None else float("inf"))
    return ranked[:5] + ranked[5 :: len(ranked) // KEPT_OBSERVATIONS + 1]
