"""Refusing photos of different people that were given as one person."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from ...arrays import Floats, Mask
from ...errors import InputError
from ...notices import Notice

OVERRIDE = "use --same-person"
ROUNDING = 1e-4  # groups that cannot be compared have a margin of zero, and must be joined


def check_same_person(names: Sequence[str], margins: Floats) -> None:
    """`margins` is (n, n), as `resemblance.margins` gives it for the photos of these names."""
    groups = [[names[photo] for photo in group] for group in group_by_person(margins)]
    if len(groups) < 2:
        return
    groups = sorted(map(sorted, groups), key=lambda group: (-len(group), group))
    most, *others = groups
    if len(most) == len(others[0]):
        listed = " and ".join(", ".join(group) for group in groups)
        raise InputError(
            f"{listed}: these seem to be {len(groups)} different people; "
            f"keep to one of them, or {OVERRIDE}"
        )
    odd = [name for group in others for name in group]
    raise InputError(
        f"{', '.join(odd)}: this seems not to be the person of the other {len(most)} photos; "
        f"leave {'it' if len(odd) == 1 else 'them'} out, or {OVERRIDE}"
    )


def weak_check_notices(names: Sequence[str], together: Mask) -> list[Notice]:
    """One for the photos outside the main sitting, if any. `together` is from `one_sitting`."""
    count, sittings = connected_components(together, directed=False)
    if count < 2:
        return []
    sizes = np.bincount(sittings)
    main = sizes.argmax() if (sizes == sizes.max()).sum() == 1 else None
    apart = [name for name, sitting in zip(names, sittings, strict=True) if sitting != main]
    which = "one sitting" if main is None else "the same sitting as the other photos"
    doubt = "so the check that all show one person is weak"
    return [Notice(f"{', '.join(apart)}: not clearly from {which}, {doubt}")]


def group_by_person(margins: Floats) -> list[list[int]]:
    """Groups are joined, the most alike first, while their mean margin is not below zero.

    So one unlucky pair does not refuse a photo that the others agree with, and the photos' order
    plays no part. A photo that cannot be compared with any other is in no group.
    """
    pairs = np.where(np.eye(len(margins), dtype=bool), 0, margins)
    judged = np.flatnonzero(pairs.any(1))
    if not len(judged):
        return []
    best = max(pairs.max(), 0)
    distances = best - squareform(pairs[np.ix_(judged, judged)], checks=False)
    labels = fcluster(linkage(distances, "average"), best + ROUNDING, "distance")
    return [judged[labels == label].tolist() for label in np.unique(labels)]
