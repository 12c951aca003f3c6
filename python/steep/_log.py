"""Hands the library's log to `logging`. The native module calls `prepare` and `emit`."""

import logging
import os
import sys
import warnings
from typing import Any

# Each topic and its level, in the order of the library's bits.
_LEVELS = {"schedule": logging.INFO, "transfer": logging.INFO, "kernel": logging.DEBUG, "passes": logging.DEBUG // 2}
_TOPICS = {topic: (logging.getLogger(f"steep.{topic}"), level) for topic, level in _LEVELS.items()}
_WARNINGS = logging.getLogger("steep"), logging.WARNING
_WARNED: dict[str, dict[Any, Any]] = {}
_OWN_FOLDER = os.path.dirname(__file__) + os.sep


def users_line() -> tuple[str, int]:
    """The innermost line that is outside this package."""
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_OWN_FOLDER):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def warn(message: str, line: tuple[str, int] | None = None) -> None:
    """Gives a RuntimeWarning at the user's line. By default, Python shows it once for each line."""
    file, number = line or users_line()
    warnings.warn_explicit(message, RuntimeWarning, file, number, registry=_WARNED.setdefault(file, {}))


def prepare() -> tuple[int, bytes, int]:
    """A bit for each topic that a logger wants, and the user's file and line."""
    wanted = sum(logger.isEnabledFor(level) << bit for bit, (logger, level) in enumerate(_TOPICS.values()))
    file, line = users_line()
    return wanted, os.fsencode(file), line


def emit(topic: str, text: str) -> None:
    logger, level = _TOPICS.get(topic, _WARNINGS)
    if logger.isEnabledFor(level):
        logger.handle(logger.makeRecord(logger.name, level, *users_line(), "%s", (text,), None))
