"""Writing a trained network as the ONNX file that the product ships."""

import hashlib
import io
import re
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from face_from_photo.core.vision.inference import TABLE, TRAINED

OPSET = 13
LEAST_HALVED = 1024  # smaller tensors, such as biases, keep their full precision


def ship(network: torch.nn.Module, size: int, outputs: Sequence[str], file: str) -> None:
    """Write `file` with weights in half precision, and put its hash in the table of networks."""
    exported = io.BytesIO()
    torch.onnx.export(
        network.float().eval(),
        (torch.zeros(1, 3, size, size),),
        exported,
        input_names=["picture"],
        output_names=list(outputs),
        opset_version=OPSET,
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    _halve_weights(model.graph)
    content = model.SerializeToString()
    TRAINED.mkdir(exist_ok=True)
    (TRAINED / file).write_bytes(content)
    row = rf'(file = "{re.escape(file)}"\nsha256 = ")\w*'
    table = re.sub(row, rf"\g<1>{hashlib.sha256(content).hexdigest()}", TABLE.read_text("utf-8"))
    TABLE.write_text(table, "utf-8")


def _halve_weights(graph: onnx.GraphProto) -> None:
    for tensor in graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size >= LEAST_HALVED:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
