"""One Gauss-Newton step over identity, expressions and poses."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from ..arrays import Floats, Ints
from .estimate import Estimate, Rows
from .expressions import expression_prior

DAMPING = 1e-6  # keeps the system solvable where no evidence touches an unknown
NNLS_ROUNDS = 50  # for each unknown; SciPy raises an error if its solver needs more


@dataclass(frozen=True, eq=False)
class System:
    """The cost of a step s is s' matrix s / 2 - vector . s."""

    matrix: Floats  # (unknowns, unknowns)
    vector: Floats  # (unknowns,)

    def __add__(self, other: "System") -> "System":
        return System(self.matrix + other.matrix, self.vector + other.vector)

    def reduced(self, kept: Ints, free: Ints) -> "System":
        """The cost over the `kept` unknowns, with the `free` at their best and the rest still."""
        across = self.matrix[np.ix_(free, kept)]
        follow = np.linalg.solve(self.matrix[np.ix_(free, free)], across)
        matrix = self.matrix[np.ix_(kept, kept)] - across.T @ follow
        return System(matrix, self.vector[kept] - follow.T @ self.vector[free])

    def completed(self, step: Floats, free: Ints) -> Floats:
        """`step`, which is zero at the `free` unknowns, with those set to their best."""
        step = step.copy()
        step[free] = np.linalg.solve(
            self.matrix[np.ix_(free, free)], (self.vector - self.matrix @ step)[free]
        )
        return step


def system_of(estimate: Estimate, evidence: Iterable[Rows]) -> System:
    """The evidence's cost, with that of unlikely expressions. The identity has no prior in it."""
    matrix, vector = np.eye(estimate.unknowns) * DAMPING, np.zeros(estimate.unknowns)
    for rows in evidence:
        jacobian = rows.jacobian.astype(float)
        matrix += jacobian.T @ jacobian
        vector += jacobian.T @ rows.gap
    precision, slope = expression_prior(estimate.model.names)
    for photo, values in enumerate(estimate.expressions):
        columns = estimate.expression_columns(photo)
        matrix[columns, columns] += precision
        vector[columns] -= precision @ values + slope
    return System(matrix, vector)


def best_step(estimate: Estimate, system: System, identity: Floats | None = None) -> Floats:
    """The step to the given identity or else the likeliest one, with expressions from 0 to 1."""
    everything, modes = np.arange(estimate.unknowns), len(estimate.identity)
    bounded = np.concatenate(
        [everything[estimate.expression_columns(n)] for n in range(len(estimate.poses))]
    )
    free, step = np.setdiff1d(everything, bounded), np.zeros(estimate.unknowns)
    if identity is None:  # its modes are in standard deviations, so their prior's precision is 1
        prior = np.pad(-estimate.identity, (0, estimate.unknowns - modes))
        system += System(np.diag((everything < modes) * 1.0), prior)
    else:
        free, step[:modes] = free[modes:], identity - estimate.identity
    if len(bounded):
        values = estimate.expressions.ravel()
        after = System(system.matrix, system.vector - system.matrix @ step)
        step[bounded] = _bounded_values(after.reduced(bounded, free), values) - values
    return system.completed(step, free)


def _bounded_values(system: System, values: Floats) -> Floats:
    """Where the best step leads from `values`, if all must end between 0 and 1."""
    vector, best = system.vector + system.matrix @ values, np.zeros(len(values))
    free = np.ones(len(values), bool)
    # A key that would pass 1 stays there, and the others are found again to make up for it.
    while free.any():
        root = np.linalg.cholesky(system.matrix[np.ix_(free, free)])
        target = np.linalg.solve(root, (vector - system.matrix @ ~free)[free])
        best[free] = nnls(root.T, target, maxiter=NNLS_ROUNDS * len(values))[0]
        if best.max() <= 1:
            break
        free[best.argmax()], best[best.argmax()] = False, 1
    return best
