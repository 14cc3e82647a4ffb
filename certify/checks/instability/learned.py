"""The learned experiments, which need torch and `--thorough`."""

from importlib.util import find_spec

from certify.checking import Run, Skip, check
from theory import instability

INSTALL = 'pip install ".[learned]"'


@check(instability.LEARNED, evidence="empirical", slow=True)
def learned(run: Run) -> None:
    if find_spec("torch") is None:
        raise Skip(f"It needs torch: run {INSTALL} in the checkout, then the report with --thorough.")
    if not run.thorough:
        raise Skip("It trains three networks, which takes minutes: run the report with --thorough.")
    from certify.stability import experiment, outcomes

    results = experiment.run(experiment.Size(), run.rng)
    for name, untrained in results.untrained.items():
        run.observe(name, trained=results.error(name), untrained=untrained)
    for name, assessment in results.assessments.items():
        for share, found in zip(experiment.RADII, assessment.attacks, strict=True):
            by_chance = found.random_change / found.radius
            run.observe(f"{name}, radius {share:g}", found=found.amplification, by_chance=by_chance)
    for exhibit in outcomes.exhibits(results):
        run.show(exhibit)
