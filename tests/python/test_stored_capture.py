"""A capture that an earlier version wrote opens whole."""

from collections import Counter

import numpy as np
import pytest

from program import ROOT, parse_json, run
from tensorglass import debug

SAMPLE = ROOT / "tests/data/capture-v1/step-2.tgcapture"


@pytest.fixture(scope="module")
def dump():
    return debug.open(SAMPLE)


def test_its_ops_and_its_allowance(dump):
    assert (dump.steps, dump.findings) == ([2], [])
    assert "PyTorch 2.13.0, op by op" in repr(dump)
    assert "gradients/weight has NaN." in repr(dump)
    passes = Counter(tensor.pass_ for tensor in dump.tensors())
    assert passes == {"input": 4, "forward": 14, "backward": 30, "result": 5}
    assert [each.node for each in dump.tensor("addmm").inputs] == ["weights/bias", "input", "t"]
    assert dump.tensor("masked_fill").blame == "allowed"
    assert debug.open(SAMPLE, allow=[]).first_bad.node == "masked_fill"


def test_its_values(dump):
    assert dump["weights/weight"].tolist() == [[1, 2], [3, 4]]
    assert dump["masked_fill"].tolist() == [[-1, -np.inf]]
    assert dump.tensor("input", 1).numpy().tolist() == [False, True]
    assert (dump.tensor("to_copy").dtype, dump["to_copy"].tolist()) == ("bfloat16", [[-1, -1]])
    for tensor in dump.tensors():
        assert tensor.health["count"] == np.prod(tensor.shape)
        if tensor.health["count"] == 8000:
            with pytest.raises(debug.DebugError, match="no room"):
                tensor.numpy()
        else:
            assert np.isnan(tensor.numpy()).sum() == tensor.health["nan"]


def test_its_root_cause():
    first = parse_json(run("debug", SAMPLE, "--first-bad", "--json").stdout)["first_bad"]
    assert (first["node"], first["device"]) == ("backward/SqrtBackward0/div", "cpu")
    assert (first["source"]["file"], first["source"]["line"]) == ("train.py", 15)
    assert "torch.sqrt(" in first["source"]["text"]
    assert first["first_element"]["inputs"] == [1, 0]
