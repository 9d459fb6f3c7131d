import os

import pytest

pytest.register_assert_rewrite("debug_contract", "keras_contract", "live_contract", "read_back")

# Both are read on import.
os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"
