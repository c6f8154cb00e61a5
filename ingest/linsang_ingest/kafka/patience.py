"""Waits out a service that is away."""

import logging
from collections.abc import Callable
from threading import Event
from typing import TypeVar

from linsang_ingest.kafka.clients import BrokerError
from linsang_ingest.stores import StoreError

_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 5

_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)


class StoppedError(Exception):
    """A stop was asked for during a wait."""


def persist(
    action: Callable[[], _Result],
    stop: Event,
    passing: tuple[type[Exception], ...] = (BrokerError, StoreError),
) -> _Result:
    """Repeats an action until it succeeds, and logs each new reason why it has not."""
    pause, reason = _FIRST_PAUSE_SECONDS, None
    while True:
        try:
            result = action()
        except passing as error:
            if str(error) != reason:
                reason = str(error)
                _log.warning("%s Waiting, and trying again.", reason)
            if stop.wait(pause):
                raise StoppedError from error
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
        else:
            if reason:
                _log.info("The wait is over")
            return result
