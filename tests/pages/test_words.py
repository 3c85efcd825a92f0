"""The dashboard's phrases. A page loads only some of them, so a missing import breaks only it."""

import re
from collections import Counter

from tests.support import ROOT

STATIC = (ROOT / "rostra/web/static").resolve()

PHRASE = re.compile(r'^\t"?([\w.-]+)"?: \[\s*"(.*?)",\s*"(.*?)",?\s*\],$', re.MULTILINE)
PHRASES = {path: PHRASE.findall(path.read_text()) for path in STATIC.glob("words/*.js")}


def imported(path, pattern):
    return {(path.parent / to).resolve() for to in re.findall(pattern, path.read_text(), re.M)}


def loaded_with(*paths):
    loaded, waiting = set(), set(paths)
    while waiting:
        loaded.add(path := waiting.pop())
        waiting |= imported(path, r'^import [^"]*"(\.[^"]+)";') - loaded
    return loaded


def test_every_phrase_is_written_once_in_both_languages_with_the_same_blanks():
    for path, phrases in PHRASES.items():
        assert len(phrases) == len(re.findall(r"^\t\S+: \[", path.read_text(), re.M)), path
        for name, english, chinese in phrases:
            assert re.search(r"[一-鿿]|^[\W\d]+$", chinese), name  # or only blanks and signs
            assert set(re.findall(r"{\d}", english)) == set(re.findall(r"{\d}", chinese)), name
    names = Counter(name for phrases in PHRASES.values() for name, *_ in phrases)
    assert [name for name, count in names.items() if count > 1] == []


def test_each_page_and_each_late_import_brings_the_phrases_that_it_names():
    late = [imported(path, r'import\("(\.[^"]+)"\)') for path in STATIC.rglob("*.js")]
    for entry in set(STATIC.glob("pages/*.js")).union(*late):
        modules = loaded_with(STATIC / "main.js", entry)
        known = {name for path in modules for name, *_ in PHRASES.get(path, [])}
        source = "".join(path.read_text() for path in modules)
        assert set(re.findall(r'\bt\("([^"]+)"', source)) - known == set(), entry.name
