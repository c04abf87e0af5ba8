"""A machine with a CUDA or an Apple device, simulated on the CPU.

Inside `machine_with("mps")`, Lightning finds that accelerator, so `Trainer()` and the commands take their
usual path to it. Memory stays on the CPU, and a storage that would be on the device carries a mark, which its
views inherit. Each call that the device would refuse is recorded with its line. That checks placement and
types. It cannot show that a kernel exists, what it computes, or how fast.
"""

import traceback
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import torch
from lightning.fabric import accelerators as fabric_accelerators
from lightning.pytorch import accelerators
from torch import Tensor
from torch.autograd.function import BackwardCFunction, Function
from torch.overrides import TorchFunctionMode
from torch.utils import _device

HOST = torch.device("cpu")
# These take only a shape, a type or the values from their other tensors, which may be anywhere.
FOLLOW_THE_FIRST = {
    "copy_",
    "expand_as",
    "view_as",
    "reshape_as",
    "new_tensor",
    "_has_compatible_shallow_copy_type",
}
CONVERSIONS = {"to", "cpu", "type_as", "as_tensor", "asarray", "tensor"}


def tensors_in(value):
    if isinstance(value, Tensor):
        return [value]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return [tensor for item in items if not isinstance(item, int | float) for tensor in tensors_in(item)]


def memory_of(tensor):
    return tensor.untyped_storage() if tensor.layout == torch.strided else tensor


def is_away(tensor):
    return getattr(memory_of(tensor), "away", False)


def is_place(value):
    return isinstance(value, torch.device) or (
        isinstance(value, str) and value.partition(":")[0] in ("cpu", "cuda", "mps")
    )


class Generator(torch.Generator):
    """It draws on the CPU, and remembers where it was asked to."""

    def __new__(cls, device="cpu"):
        return super().__new__(cls, "cpu")

    def __init__(self, device="cpu"):
        self.place = torch.device(device)

    @property
    def device(self):
        return self.place


class Machine(TorchFunctionMode):
    def __init__(self, kind):
        self.device = torch.device(kind, 0)
        self.faults = set()
        self.calls = 0  # that ran on the device

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if name == "__get__":
            return self._attribute(function, args[0])
        if name in ("__set__", "_parse_to", "backward"):
            return function(*args, **kwargs)
        if name == "pin_memory":
            return args[0]
        given = tensors_in((args, kwargs))
        away = self._destination(function, name, args, kwargs, given)
        if name in CONVERSIONS:
            args = [HOST if is_place(argument) else argument for argument in args]
        if kwargs.get("device") is not None or function in _device._device_constructors():
            kwargs = kwargs | {"device": HOST}
        result = function(*args, **kwargs)
        if name in CONVERSIONS and given and is_away(given[0]) != away:
            self._check_copy(
                given[0], result, away, kwargs.get("non_blocking") or any(one is True for one in args)
            )
            result = result.clone() if memory_of(result) is memory_of(given[0]) else result
        elif name == "copy_" and away != is_away(args[1]):
            self._check_copy(args[1], result, away, kwargs.get("non_blocking"))
        generator = kwargs.get("generator")
        if generator is not None and away != (generator.device.type != "cpu"):
            self._refuse("a generator of another device")
        if away:
            self.calls += 1
            held = [memory_of(tensor) for tensor in given]
            for tensor in tensors_in(result):
                if not any(memory_of(tensor) is memory for memory in held):
                    self._place(tensor)
        return result

    def _attribute(self, getter, tensor):
        name = getattr(getter.__self__, "__name__", "")
        if name in ("device", "is_cpu", "is_cuda", "is_mps"):
            device = self.device if is_away(tensor) else HOST
            return device if name == "device" else name == f"is_{device.type}"
        result = getter(tensor)
        if isinstance(result, Tensor) and is_away(tensor):  # autograd made a gradient out of our sight
            self._place(result)
        return result

    def _destination(self, function, name, args, kwargs, given):
        """Whether the result is on the device."""
        places = [kwargs.get("device"), *(filter(is_place, args) if name == "to" else ())]
        if function in _device._device_constructors():
            places.append(_device.CURRENT_DEVICE)
        if (place := next((place for place in places if place is not None), None)) is not None:
            return torch.device(place).type != "cpu"
        if name == "cpu" or not any(map(is_away, given)):
            return False
        if name in CONVERSIONS:
            return is_away(given[-1])
        if name in ("numpy", "__array__"):
            self._refuse("NumPy reads a tensor on the device")
        if name in ("__getitem__", "__setitem__"):
            indices = tensors_in(args[1])
            if not is_away(args[0]) and any(is_away(index) and index.dim() for index in indices):
                self._refuse("a CPU tensor with indices on the device")
            if indices and any(
                value.dim() and is_away(value) != is_away(args[0]) for value in tensors_in(args[2:])
            ):
                self._refuse("tensors of two devices")
            return is_away(args[0])
        if name in FOLLOW_THE_FIRST:
            return is_away(args[0])
        if any(tensor.dim() and not is_away(tensor) for tensor in given):  # a CPU scalar goes anywhere
            self._refuse("tensors of two devices")
        return True

    def _check_copy(self, source, result, away, non_blocking):
        if self.device.type == "mps" and non_blocking and away:
            self._refuse("a non_blocking copy to MPS")
        if self.device.type == "mps" and not away and result.dtype == torch.float64:
            self._refuse("float64 in the copy from MPS; move first, then convert")

    def _place(self, tensor):
        memory_of(tensor).away = True
        if self.device.type == "mps" and tensor.dtype == torch.float64:
            self._refuse("float64 on MPS")
        if self.device.type == "mps" and tensor.layout != torch.strided:
            self._refuse("a sparse tensor on MPS")

    def _refuse(self, what):
        lines = [
            (Path(frame.f_code.co_filename).parts, number) for frame, number in traceback.walk_stack(None)
        ]
        outside = [line for line in lines if "torch" not in line[0] and line[0][-1] != Path(__file__).name]
        parts, number = next((line for line in outside[:3] if "lightning_topics" in line[0]), outside[0])
        self.faults.add(f"{'/'.join(parts[-2:])}:{number}: {what}")


@contextmanager
def machine_with(kind):
    """Yields the Machine. Its `faults` are the refused calls, and `calls` counts those on the device."""
    machine, forward, backward = Machine(kind), Function.apply.__func__, BackwardCFunction.apply

    def watched_forward(cls, *args, **kwargs):
        result = forward(cls, *args, **kwargs)
        for output in tensors_in(result):
            if isinstance(output.grad_fn, BackwardCFunction):
                output.grad_fn.away = is_away(output)
        return result

    def watched_backward(context, *gradients):
        """Autograd runs a Function's own `backward` out of the mode's sight."""
        for gradient in tensors_in(gradients):
            memory_of(gradient).away = getattr(context, "away", False)
        with machine:
            return backward(context, *gradients)

    name = f"{kind.upper()}Accelerator"
    nothing = staticmethod(lambda *_: None)
    with ExitStack() as stack:
        for other in ("CUDAAccelerator", "MPSAccelerator"):
            for module in (accelerators, fabric_accelerators):
                available = staticmethod(lambda found=other == name: found)
                stack.enter_context(patch.object(getattr(module, other), "is_available", available))
        stack.enter_context(
            patch.multiple(
                getattr(accelerators, name),
                auto_device_count=staticmethod(lambda: 1),
                parse_devices=staticmethod(lambda _: [0]),
                get_parallel_devices=staticmethod(lambda _: [machine.device]),
                setup_device=nothing,
                setup=nothing,
                teardown=nothing,
            )
        )
        stack.enter_context(patch.multiple(torch.cuda, get_rng_state=nothing, set_rng_state=nothing))
        stack.enter_context(patch("torch.Generator", Generator))
        stack.enter_context(patch.object(Function, "apply", classmethod(watched_forward)))
        stack.enter_context(patch.object(BackwardCFunction, "apply", watched_backward))
        yield stack.enter_context(machine)
