"""Spreading joblib's work over a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from typing import Any

from ensemble_tagger.errors import ConfigError, EnsembleTaggerError, import_extra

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

    with ExitStack() as stack:
        log = logging.getLogger("distributed.client")  # it would repeat our messages as tracebacks
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        try:
            client = stack.enter_context(distributed.Client(address, timeout=patience, set_as_default=False))
        except (OSError, ValueError) as error:
            raise ConfigError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        try:
            client.wait_for_workers(1, timeout=patience)
        except TimeoutError as error:
            raise ConfigError(
                f"the Dask scheduler at {address} has no workers. Start one with: dask worker {address}"
            ) from error
        stack.enter_context(joblib.parallel_config(backend=_backend(client)))
        try:
            yield
        except BaseException as error:  # a cancelled task raises no Exception
            if client.status == "running" or isinstance(error, KeyboardInterrupt | SystemExit):
                raise
            raise EnsembleTaggerError(f"the connection to the cluster at {address} was lost") from error


def _backend(client: Any) -> Any:
    from joblib._dask import DaskDistributedBackend

    class Backend(DaskDistributedBackend):  # type: ignore[misc]
        """joblib's own waits for ever for a task that Dask gave up, such as one that kills every worker."""

        def submit(self, func: Any, callback: Callable[[Any], None]) -> Future[Any]:
            def report(done: Future[Any]) -> None:
                if error := done.exception():
                    callback(EnsembleTaggerError(f"the cluster could not run a task: {error}"))

            future: Future[Any] = super().submit(func, callback)
            future.add_done_callback(report)
            return future

    return Backend(client=client)
