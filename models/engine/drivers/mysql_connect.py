"""Reaching a MySQL or MariaDB server."""

from typing import Any

import aiomysql

from rostra.models.engine.urls import database_url
from rostra.settings import Settings


async def connect(settings: Settings, **options: Any) -> Any:
    """`options` go to aiomysql."""
    url = database_url(settings)
    return await aiomysql.connect(
        host=url.host,
        port=url.port or 3306,
        user=url.username,
        password=url.password or "",
        db=url.database,
        charset="utf8mb4",
        **options,
    )
