"""Posts as HTML and as excerpts, kept so that each is made once for all its readers."""

import hashlib
import sys
import threading

from cachetools import LRUCache, cached

from rostra.markdown import convert

CACHE_BYTES = 32 * 2**20
CACHE_ENTRY_BYTES = 300  # the key and the cache's own bookkeeping

_cache: LRUCache[bytes, str] = LRUCache(
    CACHE_BYTES, getsizeof=lambda text: sys.getsizeof(text) + CACHE_ENTRY_BYTES
)
_lock = threading.Lock()


def _digest(kind: bytes, text: str) -> bytes:
    return hashlib.sha256(kind + text.encode()).digest()


@cached(_cache, key=lambda text: _digest(b"h", text), lock=_lock)
def render(text: str) -> str:
    return convert.to_html(text)


@cached(_cache, key=lambda text: _digest(b"e", text), lock=_lock)
def excerpt(text: str) -> str:
    return convert.to_excerpt(text)


def forget() -> None:
    """Empties the cache, which must hold no text that was erased."""
    with _lock:
        _cache.clear()
