"""One file over HTTP(S), fetched only if it changed."""

import json
import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import responses
from pathlib import Path
from urllib.parse import urlsplit

import requests
import urllib3

from evalshape.settings.sources import Source
from evalshape.sources.bodies import check_body, guess_suffix
from evalshape.sources.failures import PassingError, SourceError, timed_out, too_large
from evalshape.sources.mirror import Mirror
from evalshape.sources.names import file_name_for, stem_for, suffix_of
from evalshape.sources.secrets import expand

_SLOWEST_BYTES_PER_SECOND = 10_000  # a server that drips bytes would hold the home's lock for ever
_MEDIA_TYPES = {"text/csv": ".csv", "tab-separated": ".tsv", "spreadsheetml": ".xlsx"}


class _Session(requests.Session):
    """Keeps all of the user's headers, not only Authorization, from other hosts."""

    private_headers: tuple[str, ...] = ()

    def rebuild_auth(
        self, prepared_request: requests.PreparedRequest, response: requests.Response
    ) -> None:
        if self.should_strip_auth(response.url, prepared_request.url):  # type: ignore[no-untyped-call]
            for name in self.private_headers:
                prepared_request.headers.pop(name, None)
        super().rebuild_auth(prepared_request, response)  # type: ignore[no-untyped-call]


def fetch_http(source: Source, url: str, mirror: Mirror) -> None:
    name = next(iter(mirror.names), None)
    version = mirror.version(name) if name else None
    conditions = json.loads(version) if version else {}
    with mirror.workspace() as workspace:
        download = workspace / "download"
        private = {name: expand(value) for name, value in source.headers.items()}
        response = download_to(download, source, url, headers=private, conditions=conditions)
        if response.status_code == 304:
            return
        name = name or file_name_for(source) or stem_for(source) + _suffix(url, response, download)
        headers = response.headers
        check_body(
            download,
            Path(name).suffix.lower(),
            is_framed="Content-Length" in headers or "Transfer-Encoding" in headers,
            earlier=mirror.folder / name if version else None,
        )
        mirror.put(name, download, json.dumps(_conditions(response)))
    mirror.keep_only({name})


def status_error(status: int, headers: Mapping[str, str]) -> SourceError:
    problem = f"HTTP {status} {responses.get(status, '')}".strip()
    if status in (408, 425, 429) or status >= 500:
        # Hugging Face states the wait in a RateLimit header, as `"api";r=0;t=55`.
        reset = re.search(r";\s*r=0\s*;\s*t=(\d+)", headers.get("ratelimit", ""))
        wait = headers.get("retry-after", reset[1] if reset else "")
        return PassingError(problem, wait_seconds=_seconds_until(wait))
    return SourceError(f"{problem}. Check the {'credentials' if status in (401, 403) else 'url'}")


def download_to(
    to: Path, source: Source, url: str, *, headers: dict[str, str], conditions: dict[str, str]
) -> requests.Response:
    """One GET within the source's limits. With `conditions`, the answer may be 304 and no file."""
    try:
        with _Session() as session:
            session.private_headers = tuple(headers)
            session.headers.update({"User-Agent": "evalshape", **headers, **conditions})
            if "Authorization" in session.headers:
                session.auth = lambda request: request  # or ~/.netrc would take its place
            with session.get(url, stream=True, timeout=source.timeout) as response:
                if response.status_code in (200, 203):
                    _save(response, source, to)
                elif not (response.status_code == 304 and conditions):
                    raise status_error(response.status_code, response.headers)
                return response
    # The libraries' own messages quote the address and headers, so none of them is passed on.
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise timed_out(source.timeout) from None
    except requests.exceptions.SSLError:
        raise SourceError(
            "no trusted TLS connection. For a private authority, set REQUESTS_CA_BUNDLE"
        ) from None
    except requests.ConnectionError as error:
        raise PassingError(f"cannot connect ({_system_reason(error)})") from None
    except urllib3.exceptions.HTTPError:
        raise PassingError("the download was cut off") from None
    except (requests.RequestException, UnicodeError) as error:
        raise SourceError(f"{type(error).__name__}. Check the url and the headers") from None


def _save(response: requests.Response, source: Source, to: Path) -> None:
    stated = response.headers.get("Content-Length", "")
    if stated.isdigit() and int(stated) > source.max_size:
        raise too_large(source.max_size)
    started = time.monotonic()
    with to.open("wb") as file:
        while block := response.raw.read1(1 << 20, decode_content=True):
            file.write(block)
            if file.tell() > source.max_size:
                raise too_large(source.max_size)
            allowed = source.timeout + file.tell() / _SLOWEST_BYTES_PER_SECOND
            if time.monotonic() - started > allowed:
                raise timed_out(source.timeout)


def _conditions(response: requests.Response) -> dict[str, str]:
    """The headers that ask for this file only if it has changed."""
    if etag := response.headers.get("ETag"):
        return {"If-None-Match": etag}
    modified = response.headers.get("Last-Modified")
    # A second change within the second of this answer would carry the same time.
    if modified and modified != response.headers.get("Date"):
        return {"If-Modified-Since": modified}
    return {}


def _suffix(url: str, response: requests.Response, download: Path) -> str:
    disposition = response.headers.get("Content-Disposition", "")
    media_type = response.headers.get("Content-Type", "")
    stated = [
        *map(suffix_of, (urlsplit(url).path, *re.findall(r'filename\*?="?([^";]+)', disposition))),
        *(suffix for words, suffix in _MEDIA_TYPES.items() if words in media_type),
    ]
    return next(filter(None, stated), "").lower() or guess_suffix(download)


def _seconds_until(retry_after: str) -> float:
    if re.fullmatch(r"\s*\d+(\.\d+)?\s*", retry_after):
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return 0
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return max(0, (moment - datetime.now(UTC)).total_seconds())


def _system_reason(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, OSError) and cause.strerror:
            return cause.strerror
        cause = cause.__cause__ or cause.__context__
    return "the server closed the connection"
