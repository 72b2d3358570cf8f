"""Units of length. Lengths are in metres unless a name or a comment says otherwise."""

MM = 1e-3  # one millimetre in metres: `3 * MM` is metres, and `metres / MM` is millimetres
