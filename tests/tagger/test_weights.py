import json

import numpy as np
import pytest
import safetensors.numpy

from nerlib.errors import NerlibError
from nerlib.models.artifact import WEIGHTS_FILE, ModelArtifact
from nerlib.tagger.weights import LAYOUT_KEY, NetworkWeights


@pytest.fixture(scope="module")
def content():
    return ModelArtifact.load("standard").files[WEIGHTS_FILE]


def edit_layout(edit):
    def edit_array(array):
        layout = json.loads(array.tobytes())
        edit(layout)
        return np.frombuffer(json.dumps(layout).encode(), np.uint8)

    return edit_array


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("hidden.bias", lambda array: array[1:], "shape of hidden.bias"),
        ("lstms.1.weight_hh_l0", lambda array: array.T.copy(), "shape of lstms.1.weight_hh_l0"),
        ("words.bytes.weight", lambda array: array[:128], "shape of words.bytes.weight"),
        ("vocabulary.vector_rows", lambda array: array.astype(int) + 2**20, "vector_rows"),
        ("vocabulary.vector_rows", lambda array: array[1:], "vector_rows"),
        ("vocabulary.rarities", lambda array: -array.astype(np.int8), "rarities"),
        ("vocabulary.hashes", lambda array: array.astype(np.float32), "hashes"),
        ("vocabulary.hashes", lambda array: array[:0], "hashes"),
        (LAYOUT_KEY, edit_layout(lambda layout: layout["shape"].update(lstm=7)), "shape of"),
        (LAYOUT_KEY, edit_layout(lambda layout: layout["shape"].update(lstm=0)), "positive"),
        (LAYOUT_KEY, edit_layout(lambda layout: layout["heads"].pop("pos")), "shape of output"),
        (LAYOUT_KEY, edit_layout(lambda layout: layout.update(heads=3)), "damaged"),
    ],
)
def test_inconsistent_weights_are_rejected(content, name, edit, message):
    arrays = safetensors.numpy.load(content)
    with pytest.raises(NerlibError, match=message):
        NetworkWeights.from_bytes(safetensors.numpy.save(arrays | {name: edit(arrays[name])}))


def test_missing_array_is_rejected(content):
    arrays = safetensors.numpy.load(content)
    del arrays["output.weight"]
    with pytest.raises(NerlibError, match=r"output\.weight"):
        NetworkWeights.from_bytes(safetensors.numpy.save(arrays))


def test_truncated_file_is_rejected(content):
    with pytest.raises(NerlibError, match="damaged"):
        NetworkWeights.from_bytes(content[:-1])
