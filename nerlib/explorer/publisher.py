"""Applies the corrections file to the lake's tables, in a background thread."""

import logging
import threading

from nerlib.errors import NerlibError
from nerlib.resolution.corrections_editing import correct_lake

# Corrections that follow each other closely are written together.
_DELAY_SECONDS = 5.0

_logger = logging.getLogger(__name__)


class Publisher:
    """Retries while a job holds the lake. `error` is the reason for the last failure."""

    def __init__(self, lake_path: str) -> None:
        self.error: str | None = None
        self._lake_path = lake_path
        self._is_pending = self._is_closed = False
        self._condition = threading.Condition()
        self._thread = threading.Thread(target=self._publish_until_closed)
        self._thread.start()

    def schedule(self) -> None:
        with self._condition:
            self._is_pending = True
            self._condition.notify()

    def close(self) -> None:
        """Try once more to write what is pending, and stop."""
        with self._condition:
            self._is_closed = True
            self._condition.notify()
        self._thread.join(timeout=1)
        if self._thread.is_alive():
            _logger.warning("Writing the corrections to the tables of %s", self._lake_path)
            self._thread.join()

    def _publish_until_closed(self) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._is_pending or self._is_closed)
                while not self._is_closed and self._condition.wait(_DELAY_SECONDS):
                    pass  # each new correction restarts the delay
                is_pending, is_last = self._is_pending, self._is_closed
                self._is_pending = False
            if is_pending:
                self._publish()
            if is_last:
                return

    def _publish(self) -> None:
        try:
            correct_lake(self._lake_path)
            self.error = None
        except (NerlibError, OSError) as error:
            self.error = str(error)
            self.schedule()
