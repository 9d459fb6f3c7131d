"""The debugger with common architectures, in a loop that does what loops commonly do."""

import contextlib
import copy
import warnings
import weakref

import pytest
import torch
from torch import nn
from torch.nn.utils import rnn
from torch.optim import swa_utils
from torch.utils.data import DataLoader, TensorDataset

from faults import Planted, assert_culprit, assert_same_bits, bad_log, bad_slope, break_of
from tensorglass.torch import watch
from watched import Net, batch, sgd, train


class Causal(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(10, 8)
        self.encoder = nn.TransformerEncoderLayer(8, 2, 16, dropout=0.1, batch_first=True)

    def forward(self, tokens):
        mask = nn.Transformer.generate_square_subsequent_mask(6)
        return self.encoder(self.embed(tokens), mask, is_causal=True)[:, -1]


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(1, 8, 1), nn.BatchNorm2d(8), nn.ReLU(inplace=True))
        self.block = nn.Sequential(nn.Conv2d(8, 8, 3, padding=1), nn.BatchNorm2d(8))

    def forward(self, tokens):
        x = self.stem(tokens.float().view(-1, 1, 2, 3))
        out = self.block(x)
        out += x
        return nn.functional.max_pool2d(out.relu_(), 2).flatten(1)


class Packed(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(10, 8)
        self.lstm = nn.LSTM(8, 4, 2, dropout=0.2, batch_first=True, bidirectional=True)

    def forward(self, tokens):
        packed = rnn.pack_padded_sequence(self.embed(tokens), [3, 6, 2, 5], True, False)
        return rnn.pad_packed_sequence(self.lstm(packed)[0], True)[0].sum(1)


def fit(body, logdir=None, fault=None, **options):
    """Returns all that the loop logged and learnt, and its warnings."""
    torch.manual_seed(0)
    model = nn.Sequential(body(), Planted(fault), nn.Linear(8, 10))
    optimizer, criterion = torch.optim.AdamW(model.parameters()), nn.CrossEntropyLoss()
    data = TensorDataset(torch.randint(10, (12, 6)), torch.randint(10, (12,)))
    watcher = watch(model, logdir, allow="-inf", **options) if logdir else contextlib.nullcontext()
    with warnings.catch_warnings(record=True) as caught, watcher:
        warnings.simplefilter("always")
        average = swa_utils.AveragedModel(model, multi_avg_fn=swa_utils.get_ema_multi_avg_fn())
        logged = []
        for step, (tokens, labels) in enumerate(DataLoader(data, 4, shuffle=True), 1):
            model[1].is_on = fault is not None and step == 3
            with torch.autocast("cpu", enabled=step != 2):
                logits = model.train()(tokens)
                loss = criterion(logits, labels)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            average.update_parameters(model)
            logged += [loss.item(), logits.detach().float().numpy()]
            with torch.inference_mode():
                logged += [model.eval()(tokens), average.eval()(tokens)]
    return [logged, average.state_dict()], {str(each.message) for each in caught}


@pytest.mark.parametrize("check", ["results", "ops"])
@pytest.mark.parametrize("body", [Causal, Residual, Packed])
def test_it_changes_nothing_and_finds_faults(tmp_path, notices, body, check):
    options = {"break_on": "nan", "check": check}
    (found, warned), (expected, warned_anyway) = fit(body, tmp_path, **options), fit(body)
    assert_same_bits(found, expected)
    assert warned <= warned_anyway
    error = break_of(lambda: fit(body, tmp_path, bad_log, **options))
    assert_culprit(error.first_bad, "1/log", "forward")
    error = break_of(lambda: fit(body, tmp_path, bad_slope, **options))
    assert_culprit(error.first_bad, "backward/1/SqrtBackward0/div", "backward")
    assert not notices()


@pytest.mark.parametrize("check", ["results", "ops"])
@pytest.mark.parametrize("is_copy", [False, True])
def test_collected_predictions_do_not_keep_their_batches(tmp_path, check, is_copy):
    model, batches, predictions = Net(), [], []
    with watch(model, tmp_path, break_on="nan", check=check, trace_at=None):
        train(model, sgd(model), 1)
        predictor = copy.deepcopy(model) if is_copy else model
        with torch.no_grad():
            for _ in range(50):
                batches.append(weakref.ref(inputs := batch()))
                predictions.append(predictor(inputs).cpu())
        assert sum(find() is not None for find in batches) < 10


def test_a_step_that_is_recorded_in_full_changes_nothing(tmp_path, notices):
    never = {"test": "max", "above": 1e30, "among": "ops"}
    assert_same_bits(fit(Residual, tmp_path, break_on=never)[0], fit(Residual)[0])
    assert not notices()


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.int32])
def test_tensors_that_were_read_can_still_be_resized(tmp_path, dtype):
    def grow(x):
        return x * torch.ones(1, dtype=dtype).resize_(8).fill_(1).sum()

    model = nn.Sequential(Net(), Planted(grow))
    model[1].is_on = True
    never = {"test": "max", "above": 1e30, "among": "ops"}
    with watch(model, tmp_path, break_on=never) as watcher:
        train(model, sgd(model), 2)
    assert watcher.step == 2


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_parts_run_unhooked_and_a_raising_call_leaves_the_watch_armed(tmp_path, error):
    def fail(x):
        hook_counts.append(len(torch.nn.modules.module._global_forward_hooks))
        raise error

    hook_counts, model = [], nn.Sequential(Net(), Planted(fail))
    optimizer = sgd(model)
    with watch(model, tmp_path, break_on="nan", trace_at=None):
        train(model, optimizer, 2)
        model[1].is_on = True
        with pytest.raises(error):
            train(model, optimizer, 1)
        model[1].fault = bad_log
        first_bad = break_of(lambda: train(model, optimizer, 1)).first_bad
    assert hook_counts == [0]
    assert_culprit(first_bad, "1/log", "forward")
