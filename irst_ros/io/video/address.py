"""A camera's RTSP address, which may hold a password and so is never shown."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from irst_ros.errors import InputError

PASSWORD_VARIABLE = "IRST_STREAM_PASSWORD"
FORM = "rtsp://USER:PASSWORD@HOST:PORT/PATH"


def is_address(source: str) -> bool:
    """One slash is enough, because a `Path` merges the two slashes of an address."""
    return bool(re.match(r"\s*[A-Za-z][A-Za-z\d+]+:/", source))


@dataclass(frozen=True)
class StreamAddress:
    shown: str
    """Only the host and port, because some cameras take their password in the path or the query."""
    secret: str = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "StreamAddress":
        try:
            parts = urlsplit(text.strip())
            # A / ? or # in the password would make the user name look like the host.
            is_valid = (
                parts.hostname and parts.port != 0 and text.count("@") == parts.netloc.count("@")
            )
        except ValueError:
            is_valid = False
        if not (is_valid and parts.scheme in ("rtsp", "rtsps")):
            raise InputError(
                f"a stream's address must have the form {FORM}. In a password, write / as %2F,"
                " ? as %3F, # as %23, [ as %5B and ] as %5D; in the path, write @ as %40"
            )
        host, login = parts.netloc.rpartition("@")[2], ""
        if parts.username:
            password = unquote(parts.password or "") or os.environ.get(PASSWORD_VARIABLE, "")
            login = f"{quote(unquote(parts.username), '')}:{quote(password, '')}@"
        return cls(f"{parts.scheme}://{host}", parts._replace(netloc=login + host).geturl())
