import pytest
import torch

pytest.register_assert_rewrite("faults", "program", "torch_viewer", "watched")

# The models are tiny, and threads would only contend with other tests.
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture
def notices(caplog):
    """Gives the warnings of ours so far. PyTorch's compiler logs too."""
    return lambda: [r.message for r in caplog.get_records("call") if r.name == "tensorglass"]
