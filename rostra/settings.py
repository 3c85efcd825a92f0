"""Settings, read from `ROSTRA_*` environment variables."""

import difflib
import os
import re
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, unquote, urlsplit

from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    TypeAdapter,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rostra.errors import CannotStart
from rostra.urls import mysql, redis, smtp

PREFIX = "ROSTRA_"
# Too unlike the real name to pass for a slip, but ignoring one would put the data in SQLite.
_GUESSES = dict.fromkeys(["ROSTRA_DB_URL", "ROSTRA_MYSQL_URL"], "ROSTRA_DATABASE_URL")
# Kubernetes sets such names for each service, which may be called rostra-database.
_OF_A_SERVICE = re.compile(r"_PORT(_|$)|_SERVICE_HOST$")
# Of a value that may take two forms, pydantic's first error names only one.
_FORMS = {
    "owner_signup": "Give open, closed, or mail domains such as example.org.",
    "cors_origins": "Give origins with their scheme, such as https://example.org.",
}


_WEB_URL: TypeAdapter[AnyHttpUrl] = TypeAdapter(AnyHttpUrl)


def _web_url(value: str) -> None:
    url = _WEB_URL.validate_python(value)
    if url.username or url.password or re.search("[?#]", value):
        raise ValueError("Give it with no user, query or fragment.")


def _trimmed(value: str) -> str:
    return value.strip().rstrip("/")


def _checked(check: Callable[[str], object]) -> AfterValidator:
    """Keeps the value as typed."""

    def validate(value: str) -> str:
        check(value)
        return value

    return AfterValidator(validate)


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Listed = BeforeValidator(_split)
Domain = Annotated[str, Field(pattern=r"^[^\s@]+\.[^\s@]+$"), AfterValidator(str.lower)]
Url = Annotated[str, AfterValidator(_trimmed)]
WebUrl = Annotated[Url, _checked(_web_url)]
Origin = Literal["*"] | WebUrl


def _mode_or_domains(value: Any) -> Any:
    return value if value in ("open", "closed") else _split(value)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, hide_input_in_errors=True
    )

    data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Path("rostra-data")
    database_url: Annotated[Url, _checked(mysql.parse)] | None = Field(None, repr=False)
    redis_url: Annotated[Url, AfterValidator(redis.for_redis_py)] | None = Field(None, repr=False)
    key_pepper: str | None = Field(None, repr=False)
    public_url: WebUrl | None = None
    smtp_url: Annotated[Url, _checked(smtp.parse)] | None = Field(None, repr=False)
    mail_from: Annotated[str, _checked(smtp.sender)] | None = None
    owner_signup: Annotated[
        Literal["open", "closed"] | list[Domain], NoDecode, BeforeValidator(_mode_or_domains)
    ] = "open"
    cors_origins: Annotated[list[Origin], NoDecode, Listed] = ["*"]
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, Listed] = []
    webhook_networks: Annotated[list[IPvAnyNetwork], NoDecode, Listed] = []
    assets_dir: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    rate_limits: bool = True
    stall_seconds: float = Field(30, gt=0)
    heartbeat_seconds: float = Field(12, gt=0)
    log_format: Literal["json", "text"] = "json"

    @classmethod
    def from_environment(cls) -> Self:
        """Reads the environment, and refuses a misspelt name or value in one line."""
        known = [PREFIX + name.upper() for name in cls.model_fields]
        for name in os.environ:
            upper = name.upper()
            if not upper.startswith(PREFIX) or upper in known or _OF_A_SERVICE.search(upper):
                continue
            # Only a near miss, since other programs have names of their own, such as ROSTRA_KEY.
            if near := difflib.get_close_matches(_GUESSES.get(upper, upper), known, 1, cutoff=0.85):
                raise CannotStart(f"{name} is not a setting. Did you mean {near[0]}?")
        try:
            return cls()
        except ValidationError as invalid:
            error = invalid.errors()[0]
            field = str(error["loc"][0])
            advice = _FORMS.get(field, error["msg"].removeprefix("Value error, "))
            raise CannotStart(f"{PREFIX}{field.upper()}: {advice}") from None

    @property
    def prefix(self) -> str:
        """The public URL's path, such as /debates, which every link in a page starts with."""
        return quote(unquote(urlsplit(self.public_url or "").path))

    @property
    def sqlite_path(self) -> Path:
        return self.data_dir / "rostra.sqlite3"

    @property
    def pepper_path(self) -> Path:
        return self.data_dir / "pepper"

    def pepper(self) -> str:
        """The configured pepper or, beside a SQLite database, one generated on first use."""
        if self.key_pepper:
            return self.key_pepper
        if self.database_url:
            raise CannotStart(
                "ROSTRA_KEY_PEPPER is required with MySQL. "
                "Set it to a long random secret, the same for every process."
            )
        try:
            if not self.pepper_path.exists():
                self._generate_pepper()
            return self.pepper_path.read_text().strip()
        except OSError as error:
            raise CannotStart(f"Cannot use ROSTRA_DATA_DIR: {error}") from error

    def _generate_pepper(self) -> None:
        """Links it into place whole, so that processes which start together agree on one."""
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=self.data_dir) as draft:
            draft.write(secrets.token_urlsafe(32))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                self.pepper_path.hardlink_to(draft.name)
