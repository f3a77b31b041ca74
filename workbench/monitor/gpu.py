"""The GPU's load, where NVIDIA's driver is there to say."""

from contextlib import suppress
from functools import cache
from typing import Any

import pynvml

from workbench.monitor.records import Gpu

__all__ = ["read_gpu"]


@cache
def _cards() -> list[tuple[Any, str]]:
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        handles = map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
        return [(handle, pynvml.nvmlDeviceGetName(handle)) for handle in handles]
    return []


def read_gpu() -> Gpu | None:
    if not (cards := _cards()):
        return None
    percent = used = total = None
    # A partitioned card gives no load, and one that shares the computer's memory gives none of its own.
    with suppress(pynvml.NVMLError):
        percent = sum(pynvml.nvmlDeviceGetUtilizationRates(handle).gpu for handle, _ in cards) / len(cards)
    with suppress(pynvml.NVMLError):
        # The first version of this call counts what the driver reserves as used.
        memory = [pynvml.nvmlDeviceGetMemoryInfo(handle, pynvml.nvmlMemory_v2) for handle, _ in cards]
        used, total = sum(card.used for card in memory), sum(card.total for card in memory)
    return Gpu(", ".join(dict.fromkeys(name for _, name in cards)), percent, used, total)
