"""Where the settings say that the database is."""

from sqlalchemy import URL, make_url

from rostra.settings import Settings


def database_url(settings: Settings) -> URL:
    if settings.database_url:
        return make_url(settings.database_url).set(drivername="mysql+pymysql")
    return URL.create("sqlite", database=str(settings.sqlite_path))
