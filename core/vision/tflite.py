"""Making a TensorFlow Lite model's inner tensors outputs, as OpenCV 5 gives out only those."""

import struct
from collections.abc import Sequence

# Field numbers in the format's schema: of the model, of a subgraph (two), and of a tensor.
SUBGRAPHS, TENSORS, OUTPUTS, NAME = 2, 0, 2, 3


def with_outputs(model: bytes, names: Sequence[str]) -> bytes:
    """The same model, with the tensors of these names as its outputs."""

    def number(at: int) -> int:
        return struct.unpack_from("<i", model, at)[0]

    def field(table: int, index: int) -> int:
        """Where a table's field is, by the list of offsets that the table points back to."""
        return table + struct.unpack_from("<H", model, table - number(table) + 4 + 2 * index)[0]

    def items(pointer: int) -> list[int]:
        """Where the tables of a list are."""
        start = pointer + number(pointer)
        return [at + number(at) for at in range(start + 4, start + 4 + 4 * number(start), 4)]

    def text(pointer: int) -> str:
        start = pointer + number(pointer)
        return model[start + 4 : start + 4 + number(start)].decode()

    graph = items(field(number(0), SUBGRAPHS))[0]
    tensors = [text(field(tensor, NAME)) for tensor in items(field(graph, TENSORS))]
    # A FlatBuffer's pointers only reach forwards, so the new list goes at the end.
    patched = bytearray(model + bytes(-len(model) % 4))
    pointer = field(graph, OUTPUTS)
    struct.pack_into("<i", patched, pointer, len(patched) - pointer)
    return bytes(
        patched + struct.pack(f"<{len(names) + 1}i", len(names), *map(tensors.index, names))
    )
