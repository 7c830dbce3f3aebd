"""A server's address and key: what is sent, and what may be shown."""

import base64
import os
import re
from urllib.parse import parse_qsl, unquote, urlsplit

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models import responses_api

_OPENAI_URL = "https://api.openai.com/v1"
_OPENAI_HOST = re.compile(r"(?:[a-z]+\.)?api\.openai\.com")
# Other vendors' keys start with "sk-" too. OpenAI's older ones hold "OpenAI" in base64.
_OPENAI_KEY = re.compile(r"sk-(?:(?:proj|svcacct|admin|service|None)-|.*T3BlbkFJ)")


class Address:
    """Reads --hwgen-base-url, OPENAI_BASE_URL and OPENAI_API_KEY. Raises `InputError`."""

    def __init__(self, base_url: str | None) -> None:
        paired_url = os.environ.get("OPENAI_BASE_URL", "").strip()
        url = (base_url or paired_url or _OPENAI_URL).strip()
        origin = _origin(url)
        if origin is None:
            raise InputError(
                f"{'--hwgen-base-url' if base_url else 'OPENAI_BASE_URL'} is not a web address. "
                "Write it as in http://localhost:8000/v1, and percent-encode any password."
            )
        scheme, host, _ = origin
        is_openai = scheme == "https" and _OPENAI_HOST.fullmatch(host)
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if is_openai and not key:
            raise InputError(
                "OPENAI_API_KEY is not set. Set it, or name another server with --hwgen-base-url."
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError("OPENAI_API_KEY holds a character that no key has. Set it again.")
        trusted = is_openai or origin == _origin(paired_url)
        self.key_withheld = bool(_OPENAI_KEY.match(key)) and not trusted
        self.key = "" if self.key_withheld else key

        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix("/completions").removesuffix("/chat")
        self.names_responses_api = path.endswith(responses_api.PATH)
        path = path.removesuffix(responses_api.PATH)
        login, _, server = parts.netloc.rpartition("@")
        self.url = f"{scheme}://{parts.netloc}{path}"
        self.query = dict(parse_qsl(parts.query, keep_blank_values=True))
        self.label = f"{scheme}://{server}{path}"
        self.identity = {"base_url": self.label + responses_api.PATH * self.names_responses_api}
        if login or parts.query:
            self.identity["base_url_hash"] = digest(login, parts.query)

        values = [field.split("=", 1)[-1] for field in parts.query.split("&")]
        written = [parts.username or "", parts.password or "", *values]
        self.secrets = [key, *written, *map(unquote, written), *self.query.values()]
        if login:
            basic = unquote(f"{parts.username}:{parts.password or ''}")
            self.secrets.append(base64.b64encode(basic.encode()).decode())


def _origin(url: str) -> tuple[str, str, int] | None:
    """The scheme, host and port, or None if this is no web address."""
    try:
        parts = urlsplit(url)
        default_port = {"http": 80, "https": 443}[parts.scheme]
        # A password with a bare "/" or "#" would be taken for part of the address, and shown.
        stray_login = re.search(r"[^/]@", parts.path + parts.fragment)
        if parts.hostname and parts.port != 0 and url.isprintable() and not stray_login:
            return parts.scheme, parts.hostname, parts.port or default_port
    except (KeyError, ValueError):
        pass
    return None
