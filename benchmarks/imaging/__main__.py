from threadpoolctl import threadpool_limits

from solvers.operators import thread_limit

from ..harness import machine, publish, table
from . import costs, race
from .cases import race_cases

SHAPES = [(256, 256), (512, 512), (1024, 1024), (2048, 2048), (128, 128, 128), (1080, 1920)]

with threadpool_limits(1), thread_limit(1):
    publish("imaging", "machine", machine("pywavelets", "sigpy", "pyproximal", "spgl1"))
    rows = [row for side in (256, 512) for case in race_cases(side) for row in race.race(case)]
    publish("imaging", "race", table(race.HEADER, rows))
    publish("imaging", "iteration", table(costs.FIRENET_HEADER, map(costs.iteration_costs, (256, 1024))))
    publish("imaging", "scaling", table(costs.SCALING_HEADER, costs.scaling(SHAPES)))
