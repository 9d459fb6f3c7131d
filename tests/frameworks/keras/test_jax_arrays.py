"""JAX's arrays and trees, given to Monitor and SummaryWriter."""

import dataclasses
import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental import sparse

from read_back import histograms, load, points, values
from tensorglass import Monitor, SummaryWriter


class Moments(NamedTuple):
    mean: jax.Array
    count: jax.Array


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class State:
    layers: list
    key: jax.Array
    label: str = dataclasses.field(metadata={"static": True})


@jax.tree_util.register_pytree_node_class
class Module:
    """Callable, and registered without names for its children."""

    def __init__(self, *children):
        self.children = children

    def __call__(self):
        raise AssertionError("a model is not a function to call")

    def tree_flatten(self):
        return self.children, None

    @classmethod
    def tree_unflatten(cls, _, children):
        return cls(*children)


def test_trees_are_named_by_their_paths(tmp_path, caplog):
    vector = jnp.array([3.0, 4.0])
    tree = {
        "state": State([{"w": vector}, (vector, None)], jax.random.key(0), "static"),
        "moments": Moments(vector, jnp.int32(7)),
        "module": Module(vector, {".odd'": vector}, jnp.tanh),
    }
    with Monitor(tmp_path) as monitor:
        monitor.step(jnp.int32(5), tree, scalars={"loss": jnp.float32(0.5)})
    tags = {"state/layers/0/w", "state/layers/1/0", "moments/mean", "module/0", "module/1/.odd'"}
    assert set(load(tmp_path).Tags()["histograms"]) == tags
    assert points(tmp_path, "norms/state") == [(5, pytest.approx(math.hypot(5, 5)))]
    assert points(tmp_path, "moments/count") == [(5, 7)]
    assert points(tmp_path, "loss") == [(5, 0.5)]
    assert caplog.messages == []


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float8_e4m3fn", "int4", "int32"])
def test_narrow_types(tmp_path, dtype):
    array = jnp.array([-3, 4], dtype)
    with Monitor(tmp_path) as monitor:
        monitor.step(0, {"x": array})
        monitor.writer.add_scalar("last", array[1], 0)
    histogram = histograms(tmp_path, "x")[0]
    assert (histogram.min, histogram.max) == (-3, 4)
    assert values(tmp_path, "norms/x") + values(tmp_path, "last") == [5, 4]


@pytest.mark.parametrize("axes", [("a", "b"), ("a", None), ()])
def test_a_sharded_array_counts_each_value_once(tmp_path, axes):
    mesh = jax.sharding.Mesh(np.reshape(jax.devices(), (2, 2)), ("a", "b"))
    whole = np.arange(16, dtype="float32").reshape(4, 4)
    array = jax.device_put(whole, jax.NamedSharding(mesh, jax.P(*axes)))
    with Monitor(tmp_path) as monitor:
        monitor.step(0, {"x": array})
    histogram = histograms(tmp_path, "x")[0]
    assert (histogram.num, histogram.sum) == (16, 120)
    assert values(tmp_path, "norms/x") == pytest.approx([np.linalg.norm(whole)])


def test_a_sparse_array_counts_its_zeros(tmp_path):
    with SummaryWriter(tmp_path) as writer:
        writer.add_histogram("x", sparse.BCOO.fromdense(jnp.eye(2)), 0)
    assert histograms(tmp_path, "x")[0].num == 4


def test_a_logged_buffer_can_still_be_donated(tmp_path):
    update = jax.jit(lambda x: x + 1, donate_argnums=0)
    array = jnp.zeros(1024)
    with Monitor(tmp_path, histograms_every=1) as monitor:
        for step in range(5):
            donated, address = array, array.unsafe_buffer_pointer()
            array = update(array)
            assert array.unsafe_buffer_pointer() == address
            monitor.step(step, {"x": array})
        with pytest.raises(ValueError, match=r"'old'.*donated"):
            monitor.writer.add_histogram("old", donated)
    assert [found.max for found in histograms(tmp_path, "x").values()] == [1, 2, 3, 4, 5]


def test_the_monitor_warns_of_a_donated_array_and_logs_the_rest(tmp_path, caplog):
    gone = jnp.ones(2)
    gone.delete()
    with Monitor(tmp_path) as monitor:
        monitor.step(0, {"gone": gone, "kept": jnp.ones(4)})
    (warning,) = caplog.messages
    assert "'gone'" in warning
    assert "donated" in warning
    assert values(tmp_path, "norms/kept") == [2]


@pytest.mark.parametrize("transform", [jax.jit, jax.grad])
@pytest.mark.parametrize("method", ["add_scalar", "add_histogram"])
def test_a_tracer_is_refused_by_its_tag(tmp_path, transform, method):
    with SummaryWriter(tmp_path) as writer, pytest.raises(TypeError, match=r"'loss'.*tracer.*jit"):
        transform(lambda x: getattr(writer, method)("loss", x, 0))(1.0)


def test_the_monitor_warns_of_a_tracer(tmp_path, caplog):
    with Monitor(tmp_path) as monitor:
        jax.jit(lambda x: monitor.step(0, {"w": x}))(jnp.ones(2))
    (warning,) = caplog.messages
    assert "'w'" in warning
    assert "jax.debug.callback" in warning


def test_logging_through_a_debug_callback(tmp_path):
    with SummaryWriter(tmp_path) as writer:
        log = jax.jit(
            lambda x, step: jax.debug.callback(lambda *a: writer.add_scalar("x", *a), x, step)
        )
        log(2.5, 3)
        jax.effects_barrier()
    assert points(tmp_path, "x") == [(3, 2.5)]
