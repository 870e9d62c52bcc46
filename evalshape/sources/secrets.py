"""Reading a source's secrets from the environment, and keeping them out of messages."""

import os
import re
from urllib.parse import quote, unquote

from evalshape.settings.sources import VARIABLE, Source
from evalshape.sources.failures import SourceError

_CLIENT_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "HF_TOKEN")
_SHORTEST_SECRET = 4  # hiding every "1" would garble a message and protect nothing


def expand(template: str) -> str:
    def value(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if found := os.environ.get(name, "").strip():
            return found
        raise SourceError(f"the environment variable {name} is not set. Set it for evalshape")

    return VARIABLE.sub(value, template)


def redact(message: str, source: Source) -> str:
    """The message on one line, without anything that could be one of the source's secrets."""
    templates = (source.url, *source.headers.values())
    names = [match[1] or match[2] for text in templates for match in VARIABLE.finditer(text)]
    secrets = {os.environ.get(name, "").strip() for name in (*names, *_CLIENT_VARIABLES)}
    for address in (source.url, *secrets):
        for credentials in re.findall(r"://([^/]*)@", address):
            secrets.update(credentials.split(":"))
    secrets.update(source.headers.values())
    forms = {form for text in secrets for form in (text, quote(text, safe=""), unquote(text))}
    for form in sorted(forms, key=len, reverse=True):
        if len(form) >= _SHORTEST_SECRET and not VARIABLE.fullmatch(form):
            message = message.replace(form, "***")
    message = re.sub(r"(?<=://)[^/\s]*@", "", message)
    message = re.sub(r"\?[^\s'\"]*=[^\s'\"]*", "", message)
    return " ".join(message.split())
