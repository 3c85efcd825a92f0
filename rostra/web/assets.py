"""GraphiQL's and Swagger UI's files: from ROSTRA_ASSETS_DIR, or pinned on a CDN."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from rostra.errors import CannotStart
from rostra.http.compression import KeptBody

CDN = "https://cdn.jsdelivr.net/npm"
# docker/package.json names the same.
VERSIONS = {
    "@graphiql/plugin-explorer": "4.0.6",
    "graphiql": "4.1.2",  # later versions have no ready bundle
    "react": "18.3.1",
    "react-dom": "18.3.1",
    "swagger-ui-dist": "5.36.0",
}


class Asset(NamedTuple):
    package: str
    file: str
    sha384: str

    @property
    def path(self) -> str:
        return f"{self.package}@{VERSIONS[self.package]}/{self.file}"

    @property
    def is_script(self) -> bool:
        return self.file.endswith(".js")


GRAPHIQL = [
    Asset(
        "react",
        "umd/react.production.min.js",
        "DGyLxAyjq0f9SPpVevD6IgztCFlnMF6oW/XQGmfe+IsZ8TqEiDrcHkMLKI6fiB/Z",
    ),
    Asset(
        "react-dom",
        "umd/react-dom.production.min.js",
        "gTGxhz21lVGYNMcdJOyq01Edg0jhn/c22nsx0kyqP0TxaV5WVdsSH1fSDUf5YJj1",
    ),
    Asset(
        "graphiql",
        "dist/index.umd.js",
        "9XdHu7ajgGJziD4J1zNBKQ842Q/+zZfDv+ib1eMhZWBH6hPAs806x+Jbcf0yNO6B",
    ),
    Asset(
        "graphiql",
        "dist/style.css",
        "1el1QShFBnnXTx9x/Cprg82hZWKt0ry29OAYIXt05swbi0KcZDFoj0CWguMpopJr",
    ),
    Asset(
        "@graphiql/plugin-explorer",
        "dist/index.umd.js",
        "gXYG2RCFRuAiKUaKTbKxOVlvr0U9z0D/V/l5jdvRSH46vQ+9cpkG2d3ByiggUYvD",
    ),
    Asset(
        "@graphiql/plugin-explorer",
        "dist/style.css",
        "XffIsImDMwexX8UM/Bg3tss0MZOeQmZcnHzk0avUrw9ff0IQ2g9j7QLA6m2lz5D0",
    ),
]
SWAGGER_UI = [
    Asset(
        "swagger-ui-dist",
        "swagger-ui-bundle.js",
        "fUpRgC19yPykTqzdrUbdAg8NTiu16NEKf9U12J+IJWCg8/1mEI8f2+PEIz60Wyd+",
    ),
    Asset(
        "swagger-ui-dist",
        "swagger-ui.css",
        "z/AtSaOHGn5MJ5auAHXUypohywlIWLBZo1jeGmhdpVIbCnFhxAH92cwdV41oyINc",
    ),
]


def find(folder: Path) -> dict[str, Path]:
    """Each asset's file, by its path in a URL. `folder` is a node_modules, or holds one."""
    if (folder / "node_modules").is_dir():
        folder /= "node_modules"
    files = {each.path: folder / each.package / each.file for each in (*GRAPHIQL, *SWAGGER_UI)}
    for file in files.values():
        if not file.is_file():
            packages = " ".join(f"{name}@{version}" for name, version in VERSIONS.items())
            raise CannotStart(f"ROSTRA_ASSETS_DIR: {file} is missing. Run: npm install {packages}")
    return files


@cache
def read(file: Path) -> KeptBody:
    return KeptBody(file.read_bytes())
