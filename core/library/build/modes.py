"""Heads as a basis of offsets (modes, vertices, 3), and samples (samples, modes) in it."""

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse.linalg import svds

from ...arrays import Floats
from ...geometry.mesh import SurfacePoints

MOST_MODES = 150
FEW_HEADS = 300
NEGLIGIBLE = 1e-4  # of the first component's spread: what is smaller is rounding


def compressed(offsets: Floats) -> tuple[Floats, Floats]:
    """From each head's own offsets. Many heads are cut down to their leading components."""
    if len(offsets) <= FEW_HEADS:
        return offsets, np.eye(len(offsets))
    scores, spread, axes = svds(offsets.reshape(len(offsets), -1), MOST_MODES + 1, random_state=0)
    return axes.reshape(len(axes), -1, 3), scores * spread


def with_mirror_images(
    basis: Floats, samples: Floats, twins: SurfacePoints
) -> tuple[Floats, Floats]:
    """Each head also with its sides swapped. `twins` are the vertices' places on the other side."""
    mirrored = [twins.on(mode) * [-1, 1, 1] for mode in basis]
    return np.vstack([basis, mirrored]), block_diag(samples, samples)


def principal_components(basis: Floats, samples: Floats) -> tuple[Floats, Floats]:
    """The same heads as principal components at one standard deviation, and their scores."""
    frame, upper = np.linalg.qr(basis.reshape(len(basis), -1).T)
    scores, spread, axes = np.linalg.svd(samples @ upper.T, full_matrices=False)
    count = min(MOST_MODES, int((spread > spread[0] * NEGLIGIBLE).sum()))
    modes = (axes[:count] * spread[:count, None]) @ frame.T / np.sqrt(len(samples))
    return modes.reshape(count, -1, 3), scores[:, :count] * np.sqrt(len(samples))
