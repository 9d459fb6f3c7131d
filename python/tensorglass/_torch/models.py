"""Looks through the wrappers that PyTorch puts round a model."""

from __future__ import annotations

import re

import torch
from torch.nn import Module

# Attributes under which torch.compile, FSDP and the checkpoint wrapper keep the real module.
_WRAPPED = re.compile(r"\b(_orig_mod|_fsdp_wrapped_module|_checkpoint_wrapped_module)\.")
_PARALLEL = (torch.nn.DataParallel, torch.nn.parallel.DistributedDataParallel)


def unwrap(model: Module) -> Module:
    if isinstance(model, _PARALLEL):
        return unwrap(model.module)
    return unwrap(next(model.children())) if "_orig_mod" in model._modules else model


def plain_name(qualified_name: str) -> str:
    return _WRAPPED.sub("", qualified_name)


def class_name(module: Module) -> str:
    is_script = isinstance(module, torch.jit.ScriptModule)
    return str(module.original_name) if is_script else type(module).__name__


def is_compiled(model: Module) -> bool:
    """Whether torch.compile has taken over any of the model."""
    if any("_orig_mod" in part._modules or part._compiled_call_impl for part in model.modules()):
        return True
    # A wrapper or function outside the model leaves only this mark, once it has run.
    return any(
        getattr(parameter, "_dynamo_static_input_type", None) == "unguarded"
        for parameter in model.parameters()
    )


def is_compiler_at_work() -> bool:
    """It runs ops on stand-ins for tensors."""
    return torch._guards.CompileContext.try_get() is not None


def may_take_fast_path(module: Module) -> bool:
    """These fuse their work when nothing is learnt, but not if their ops are being observed."""
    kinds = (
        torch.nn.MultiheadAttention,
        torch.nn.TransformerEncoder,
        torch.nn.TransformerEncoderLayer,
    )
    if module.training or not isinstance(module, kinds):
        return False
    return not torch.is_grad_enabled() or not all(p.requires_grad for p in module.parameters())


def is_capturing() -> bool:
    """While a CUDA graph is being captured, waiting for the device is an error."""
    return bool(torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())
