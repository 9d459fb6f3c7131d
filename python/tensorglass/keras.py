"""Logs a Keras training: `model.fit(..., callbacks=[tensorglass.keras.Callback("logs")])`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

try:
    import keras
except ModuleNotFoundError as error:
    if error.name != "keras":
        raise
    raise ModuleNotFoundError(
        "tensorglass.keras needs Keras: pip install keras", name="keras"
    ) from None

from tensorglass._keras import models
from tensorglass._keras.debug.calls import DebuggedCalls
from tensorglass._keras.runs import Runs
from tensorglass._keras.training import Training
from tensorglass._writing.arguments import PathLike
from tensorglass._writing.summary_writer import SummaryWriter

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from tensorglass._monitoring.monitor import Options

__all__ = ["Callback"]


class Callback(keras.callbacks.Callback):  # type: ignore[misc]
    """Logs metrics, weights, the model's graph and profiles. The options are Monitor's.

    `fit` writes the runs "train" and "validation" within `logdir`, and `evaluate` the run
    "evaluation". A step is a batch, counted on from the optimizer's iterations.

    While `fit` runs, the live view can show the weights, gradients and activations. The
    debugger can stop `fit` and `evaluate`.

    Wrong options raise here. After that only `break_on` does: a failure is one warning.
    """

    def __init__(self, logdir: PathLike, **options: Unpack[Options]) -> None:
        super().__init__()
        # With these, Keras 3 and Keras 2 do not wait for the device after every batch.
        self.async_safe = True
        self._supports_tf_logs = True
        self._runs = Runs(logdir, **options)
        self._guard = self._runs.guard
        self._training: Training | None = None
        self._evaluation: DebuggedCalls | None = None
        self._evaluated_step = 0
        self._step = 0
        self._is_within_fit = False

    @property
    def writer(self) -> SummaryWriter:
        """The writer of the run "train", for whatever else there is to log."""
        return self._runs.writer

    def publish(self, name: str, value: Any, frame: bool = False) -> None:
        """Offers an array, or a function that gives one, to the live view. See Monitor.publish."""
        self._runs.publish(name, value, frame=frame)

    def close(self) -> None:
        """Ends any profile and closes the files, as the end of `fit` does."""
        self._end_training()
        with self._guard("close the logs"):
            self._runs.close()

    def set_params(self, params: Any) -> None:
        # Keras calls this for an `evaluate` of the user's, but not for the validation in `fit`.
        super().set_params(params)
        self._is_within_fit = False

    def on_train_begin(self, logs: Any = None) -> None:
        self._end_training()  # Of a fit that raised.
        with self._guard("start logging"):
            batches = (self.params or {}).get("steps")
            self._training = Training(self._runs, lambda: self.model, self._step, batches)

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self._training is not None:
            self._training.begin_epoch(epoch)

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self._is_within_fit = True
        if self._training is not None:
            try:
                self._training.begin_batch(batch)
            except Exception as error:
                self._guard.report("log a step", error)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if (training := self._training) is not None:
            try:
                training.take_metrics(batch, logs)
            except Exception as error:
                self._guard.report("log a step's metrics", error)

    def on_test_begin(self, logs: Any = None) -> None:
        if self._training is not None and self._is_within_fit:
            with self._guard("log a step"):
                self._training.begin_validation()
        with self._guard("debug an evaluation"):
            step = self._step if self._training is None else self._training.step
            self._evaluated_step = max(step, models.batches_trained(self.model))
            # The validations of one fit share what has been traced for them.
            if self._evaluation is None or not self._is_within_fit:
                self._end_evaluation()
                prefix = "val_" if self._is_within_fit else ""
                self._evaluation = DebuggedCalls(self._runs, self.model, False, prefix)

    def on_test_batch_begin(self, batch: int, logs: Any = None) -> None:
        if self._evaluation is not None:
            try:
                self._evaluation.begin_call(self._evaluated_step, batch)
            except Exception as error:
                self._guard.report("debug an evaluation", error)

    def on_test_end(self, logs: Any = None) -> None:
        if self._is_within_fit:
            return
        self._end_evaluation()
        with self._guard("log an evaluation"):
            step = self._step if self._training is None else self._training.step
            self._runs.write_evaluation(self.model, logs, step)
            if self._training is None:
                self._runs.finish_worker()

    def on_predict_end(self, logs: Any = None) -> None:
        with self._guard("log a prediction"):
            self._runs.write_prediction(self.model)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self._training is not None:
            with self._guard("log an epoch"):
                self._training.end_epoch(logs or {})

    def on_train_end(self, logs: Any = None) -> None:
        if self._training is not None:
            with self._guard("log the last weights"):
                self._training.write_last_weights()
        self.close()

    def _end_evaluation(self) -> None:
        evaluation, self._evaluation = self._evaluation, None
        if evaluation is not None:
            evaluation.end()

    def _end_training(self) -> None:
        self._end_evaluation()
        training, self._training, self._is_within_fit = self._training, None, False
        if training is not None:
            self._step = training.step
            training.end()

    def __getstate__(self) -> Mapping[str, Any]:
        """Tuners copy callbacks, and launchers send them to other processes."""
        return {**vars(self), "_training": None, "_evaluation": None, "_is_within_fit": False}
