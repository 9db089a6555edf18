"""A scope in which traced models are reused, and at whose end they are freed. It does not load TensorFlow."""

import gc
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

KEPT_SHAPES = 3  # of each kind of model

KeptModels = dict[Any, dict[Hashable, Any]]  # by kind, then by shape; the last used comes last
_kept: ContextVar[KeptModels | None] = ContextVar("kept_models", default=None)


@contextmanager
def keeping_models(models: KeptModels | None = None) -> Iterator[None]:
    """Within the block, each shape of model is built and traced once. An inner block joins the outer one.

    The models are freed at the end, unless the caller holds them for a later block by passing `models`.
    """
    if _kept.get() is not None:
        yield
        return
    own: KeptModels = {}
    token = _kept.set(own if models is None else models)
    try:
        yield
    finally:
        _kept.reset(token)
        if own:
            own.clear()
            gc.collect()  # a Keras model refers to itself, and Python does not know how large it is


def kept_or_built[Model](kind: Callable[..., Model], *shape: Hashable) -> Model:
    """The `kind(*shape)` that the open scope keeps. Outside a scope, it is always a new one."""
    models = _kept.get()
    kept = {} if models is None else models.setdefault(kind, {})
    model = kept[shape] = kept.pop(shape) if shape in kept else kind(*shape)
    if len(kept) > KEPT_SHAPES:
        del kept[next(iter(kept))]
    return model
