"""The table of hyperparameters, from logs that tensorboardX and TensorBoard's own protos write."""

import pytest
from tensorboard.plugins.hparams import summary_v2
from tensorboardX import SummaryWriter

import events
import tensorglass


def hparams(values, time=None):
    summary = summary_v2.hparams_pb(values).SerializeToString()
    return events.event(events.bytes_field(5, summary), time=time)


def test_the_columns_are_the_union_and_mixed_types_stay(tmp_path):
    with SummaryWriter(str(tmp_path)) as writer:
        writer.add_hparams({"a": True, "c": 1}, {"m1": 0.5}, name="one")
        writer.add_hparams({"b": 0.25, "c": "None"}, {"m2": 2}, name="two")
    frame = tensorglass.read(tmp_path).hparams().to_pandas()
    assert list(frame.columns) == ["a", "b", "c", "m1", "m2"]
    assert frame.loc["one"].dropna().to_dict() == {"a": True, "c": 1, "m1": 0.5}
    assert frame.loc["two"].dropna().to_dict() == {"b": 0.25, "c": "None", "m2": 2}
    assert frame.loc["one", "a"] is True


@pytest.mark.parametrize(("curve_time", "accuracy"), [(1, 0.75), (4e9, 0.5)])
def test_a_sub_run_is_joined_to_its_parent_and_the_newer_value_counts(
    tmp_path, curve_time, accuracy
):
    with SummaryWriter(str(tmp_path / "job")) as writer:
        writer.add_scalar("loss", 3, 0)
        writer.add_scalar("loss", 2, 1)
        writer.add_scalar("accuracy", 0.5, 1, walltime=curve_time)
        writer.add_scalars("split", {"test": 4}, 1)
        writer.add_hparams({"rate": 0.5}, {"accuracy": 0.75}, name="sub")
    (trial,) = tensorglass.read(tmp_path).hparams()
    assert (trial.run, trial.runs) == ("job/sub", ["job/sub", "job", "job/split/test"])
    assert trial.metrics == {"accuracy": accuracy, "loss": 2, "split/test/split": 4}


def test_the_parent_of_several_sub_runs_belongs_to_none(tmp_path):
    with SummaryWriter(str(tmp_path)) as writer:
        writer.add_scalar("loss", 3, 0)
        for index in range(2):
            writer.add_hparams({"seed": index}, {"score": index}, name=str(index))
    trials = tensorglass.read(tmp_path).hparams()
    assert [(t.runs, t.metrics) for t in trials] == [(["0"], {"score": 0}), (["1"], {"score": 1})]


def test_metrics_come_from_the_runs_below_and_obey_the_tag_filter(tmp_path):
    events.write_run(tmp_path, events.scalar(0, 9, "unrelated"))
    events.write_run(tmp_path / "a", hparams({"x": 1}), events.scalars(range(3)))
    events.write_run(tmp_path / "a/validation", events.scalar(0, 5, "loss"))
    events.write_run(tmp_path / "ab", events.scalar(0, 6, "loss"))
    trials = tensorglass.read(tmp_path).hparams()
    assert trials.to_pandas().to_dict("index") == {
        "a": {"x": 1, "validation/loss": 5, "x (metric)": 2}
    }
    (trial,) = tensorglass.read(tmp_path, tags="^loss").hparams()
    assert (trial.hparams, trial.metrics) == ({"x": 1}, {"validation/loss": 5})


def test_hyperparameters_outlast_a_restart_until_logged_again(tmp_path):
    later = events.START + 100
    events.write_run(tmp_path, hparams({"a": 1}), hparams({"b": 2}), events.session_start(0, later))
    assert tensorglass.read(tmp_path).hparams()[0].hparams == {"a": 1, "b": 2}
    events.write_run(tmp_path, hparams({"a": 3}, later + 1), name="z.tfevents")
    assert tensorglass.read(tmp_path).hparams()[0].hparams == {"a": 3}


def test_a_broken_record_costs_only_its_own_row(tmp_path):
    plugin = events.bytes_field(1, "hparams") + events.bytes_field(2, b"\x1a\x7f")
    metadata = events.bytes_field(9, events.bytes_field(1, plugin))
    events.write_run(tmp_path / "bad", events.summary("_hparams_/session_start_info", metadata))
    events.write_run(tmp_path / "good", hparams({"a": 1}))
    logs = tensorglass.read(tmp_path)
    with pytest.warns(UserWarning, match="bad/events.* was left out"):
        assert [trial.run for trial in logs.hparams()] == ["good"]


def test_logs_without_hyperparameters_give_an_empty_table(tmp_path):
    events.write_run(tmp_path, events.scalar(0, 1))
    assert tensorglass.read(tmp_path).hparams().to_pandas().shape == (0, 0)
