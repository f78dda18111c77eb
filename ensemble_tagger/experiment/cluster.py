"""Spreading joblib's work over a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from ensemble_tagger.errors import ConfigError, import_extra

PATIENCE_SECONDS = 10


@contextmanager
def use_cluster(address: str | None, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    """Within this block, folds, members and files go to the workers of the scheduler at this address.

    Without an address they stay on this machine. `patience` is how long to wait for the scheduler and for its
    first worker.
    """
    if address is None:
        yield
        return
    distributed = import_extra("distributed", "dask")
    import joblib

    try:
        client = distributed.Client(address, timeout=patience, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConfigError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=patience)
        except TimeoutError as error:
            raise ConfigError(
                f"the Dask scheduler at {address} has no workers. Start one with: dask worker {address}"
            ) from error
        with joblib.parallel_config(backend="dask", client=client):
            yield
