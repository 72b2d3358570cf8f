"""The recognisers that a user can choose. Light to import, for the panel and `--help`."""

from ..errors import InputError

METHODS = {
    "default": "Gradients and colours, matched within pose",
    "lle-lda": "Locally linear embedding and LDA on pixels, as Bai et al. published it",
    "fisherfaces": "PCA and LDA on pixels, their baseline",
}


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"the method must be one of {', '.join(METHODS)}, not '{method}'")
