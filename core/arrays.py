"""Names for the kinds of array that pass between the stages."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
Values = TypeVar("Values", bound=NDArray[Any])  # of any kind, and given back as the same kind
