"""Downloads a file, and asks again when the server says that it is busy."""

from http import HTTPStatus
from urllib.error import HTTPError

from footsql.errors import LoadError

RETRIES = 3
MAX_WAIT_SECONDS = 30
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)


def download(url: str, max_bytes: int, timeout: float, if_missing: str = "") -> bytes:
    """Return the file's bytes, or one more than `max_bytes` of them if it is longer. `if_missing` advises on a 404."""
    from http.client import HTTPException

    try:
        return _get_when_free(url, max_bytes, timeout)
    except HTTPError as error:
        advice = "It is busy: try again later." if error.code in _BUSY else "Check the address."
        if error.code == HTTPStatus.NOT_FOUND and if_missing:
            advice = if_missing
        raise LoadError(f"The server answered {error.code} {error.reason}. {advice}") from error
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", error)
        raise LoadError(f"The download failed ({reason}). Try again, or download the file and load that.") from error


def _get_when_free(url: str, max_bytes: int, timeout: float) -> bytes:
    from urllib3 import HTTPResponse, Retry
    from urllib3.exceptions import InvalidHeader, MaxRetryError

    retry = Retry(total=RETRIES, backoff_factor=1, retry_after_max=MAX_WAIT_SECONDS)
    while True:
        try:
            return _get(url, max_bytes, timeout)
        except HTTPError as refusal:
            refusal.close()
            if refusal.code not in _BUSY:
                raise
            answer = HTTPResponse(status=refusal.code, headers=dict(refusal.headers))
            try:
                retry = retry.increment("GET", url, answer)
                retry.sleep(answer)
            except InvalidHeader:  # a Retry-After that is neither seconds nor a date
                retry.sleep()
            except MaxRetryError:
                raise refusal from None


def _get(url: str, max_bytes: int, timeout: float) -> bytes:
    # urlopen follows the system's proxies and certificates, which a club's network may depend on.
    from urllib.request import Request, urlopen

    with urlopen(Request(url, headers={"User-Agent": "footsql"}), timeout=timeout) as response:
        data: bytes = response.read(max_bytes + 1)
        if response.length and len(data) <= max_bytes:  # bytes that were promised and never came
            raise LoadError("The download was cut short. Try again.")
        return data
