"""What a failed request means, and so what to do next."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum
from typing import Any

from langchain_core.exceptions import ContextOverflowError, ModelConnectionError, ModelTimeoutError


class Kind(Enum):
    """The value says what happened, and what the user can do if it does not pass."""

    KEY = "refused the key. Check OPENAI_API_KEY."
    CREDIT = "says that the credit has run out. Add credit."
    MODEL = (
        "does not know that model or path. Check --model, and --base-url (it often ends in /v1)."
    )
    TOO_LONG = "found the prompt too long for the model's context. Lower --context-tokens."
    REFUSED = "refused the request."
    BLOCKED = "blocked the prompt with its content filter."
    RATE = "keeps limiting the rate of calls. Lower --concurrency."
    TIMEOUT = "did not answer in time. Raise --timeout, or lower --concurrency."
    UNREACHABLE = "cannot be reached. Check that the server runs, and --base-url."
    BROKEN = "keeps failing."


# Servers give these under various status codes, so the wording decides first.
_BY_WORDING = {
    Kind.CREDIT: r"insufficient_quota|credit balance",
    Kind.BLOCKED: r"content.?filter|content.?policy|content management|was flagged",
    Kind.TOO_LONG: r"context.(length|size|window)",
}
_BY_STATUS = {
    400: Kind.REFUSED,
    401: Kind.KEY,
    402: Kind.CREDIT,
    403: Kind.KEY,
    404: Kind.MODEL,
    405: Kind.MODEL,
    408: Kind.TIMEOUT,
    413: Kind.TOO_LONG,
    422: Kind.REFUSED,
    429: Kind.RATE,
    501: Kind.REFUSED,
}
_BY_TYPE: dict[Kind, tuple[type[Exception], ...]] = {
    Kind.TOO_LONG: (ContextOverflowError,),
    Kind.TIMEOUT: (TimeoutError, ModelTimeoutError),
    Kind.UNREACHABLE: (ConnectionError, ModelConnectionError),
}


@dataclass
class FaultError(Exception):
    kind: Kind
    message: str
    retry_after: float | None = None
    status: int = 0

    def __str__(self) -> str:
        return self.message


def diagnose(error: Exception) -> FaultError:
    if isinstance(error, FaultError):
        return error
    message = " ".join(str(error).split()) or type(error).__name__
    wording = f"{message} {getattr(error, 'body', '')}"
    kinds = [kind for kind, types in _BY_TYPE.items() if isinstance(error, types)]
    kinds += [kind for kind, words in _BY_WORDING.items() if re.search(words, wording, re.I)]
    kinds.append(_BY_STATUS.get(_status(error), Kind.BROKEN))
    headers = getattr(getattr(error, "response", None), "headers", {})
    return FaultError(kinds[0], message, _retry_after(headers), _status(error))


def _status(error: Exception) -> int:
    status = getattr(error, "status_code", None)
    if error.args and isinstance(error.args[0], dict):  # an error object inside an HTTP 200
        status = error.args[0].get("code")
    return int(str(status)) if str(status).isdecimal() else 0


def _retry_after(headers: Any) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, TypeError):
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds()
    return None
