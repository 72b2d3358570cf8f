"""What a user can choose in recognition. Light to import, for the panel and `--help`."""

# `recognisers.RECOGNISERS` holds the recogniser of each name.
METHODS = {
    "default": "Gradients and colours, matched within pose",
    "lle-lda": "Locally linear embedding and LDA on pixels, as Bai et al. published it",
    "fisherfaces": "PCA and LDA on pixels, their baseline",
}
PLOT_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".pdf")
