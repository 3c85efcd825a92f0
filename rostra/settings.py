"""Settings, read from `ROSTRA_*` environment variables."""

import difflib
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, unquote, urlsplit

from pydantic import (
    AfterValidator,
    AnyUrl,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    TypeAdapter,
    UrlConstraints,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rostra.errors import CannotStart

PREFIX = "ROSTRA_"
# Too unlike the real name to pass for a slip, but ignoring one would put the data in SQLite.
_GUESSES = dict.fromkeys(["ROSTRA_DB_URL", "ROSTRA_MYSQL_URL"], "ROSTRA_DATABASE_URL")
# Of a value that may take two forms, pydantic's first error names only one.
_FORMS = {
    "owner_signup": "Give open, closed, or mail domains such as example.org.",
    "cors_origins": "Give origins with their scheme, such as https://example.org.",
}


def _url(*schemes: str, host_required: bool = True) -> AfterValidator:
    """Checks a URL and keeps it as typed."""
    constraints = UrlConstraints(allowed_schemes=list(schemes), host_required=host_required)
    adapter: TypeAdapter[AnyUrl] = TypeAdapter(Annotated[AnyUrl, constraints])

    def check(value: str) -> str:
        adapter.validate_python(value)
        return value.strip().rstrip("/")

    return AfterValidator(check)


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Listed = BeforeValidator(_split)
Domain = Annotated[str, Field(pattern=r"^[^\s@]+\.[^\s@]+$"), AfterValidator(str.lower)]
Origin = Literal["*"] | Annotated[str, _url("http", "https")]


def _mode_or_domains(value: Any) -> Any:
    return value if value in ("open", "closed") else _split(value)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Path("rostra-data")
    database_url: Annotated[str, _url("mysql", "mariadb")] | None = Field(None, repr=False)
    redis_url: Annotated[str, _url("redis", "rediss")] | None = Field(None, repr=False)
    key_pepper: str | None = Field(None, repr=False)
    public_url: Annotated[str, _url("http", "https")] | None = None
    smtp_url: Annotated[str, _url("smtp", "smtps")] | None = Field(None, repr=False)
    mail_from: str | None = None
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
            # Only a near miss: platforms set names of their own, such as ROSTRA_PORT.
            meant = _GUESSES.get(name.upper(), name.upper())
            near = difflib.get_close_matches(meant, known, n=1, cutoff=0.85)
            if name.upper().startswith(PREFIX) and near and name.upper() not in known:
                raise CannotStart(f"{name} is not a setting. Did you mean {near[0]}?")
        try:
            return cls()
        except ValidationError as invalid:
            error = invalid.errors()[0]
            field = str(error["loc"][0])
            advice = _FORMS.get(field, error["msg"])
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
