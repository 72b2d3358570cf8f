"""The score below which a face is taken for nobody's."""


def stranger_threshold(method: str, people: int) -> float:
    return 0.25
