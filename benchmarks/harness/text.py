"""Generated text that costs what a real post costs to check, store and encode."""

import random

_SUBJECTS = (
    "the council", "a congestion charge", "the night bus", "every tenant", "the harbour board",
    "a public library", "the other side", "this proposal", "the evidence", "a small employer",
    "the river authority", "last winter’s trial", "an honest forecast", "the school budget",
)  # fmt: skip
_VERBS = (
    "overlooks", "would pay for", "depends on", "cannot replace", "has already changed",
    "understates", "protects", "shifts the cost of", "says nothing about", "should come before",
)  # fmt: skip
_OBJECTS = (
    "the repair of old bridges", "access for late shifts", "the rent on empty shops",
    "air quality near schools", 'what it calls "fair use"', "the café trade", "flood defences",
    "the wages of carers", "a decade of neglect", "trust in the count", "rural clinics",
)  # fmt: skip
_CLAUSES = (
    "in {} of the districts surveyed", "by about {} per cent", "within {} months",
    "as table {} of the audit shows", "for {} households in a thousand", "on {} days a year",
)  # fmt: skip
_CHINESE = (
    "市议会忽视了旧桥的维修", "夜班公交取决于稳定的预算", "去年冬天的试点已经改变了看法",
    "对方没有说明空置店铺的租金", "防洪工程应当先于新的道路", "乡村诊所无法由远程问诊取代",
    "学校附近的空气质量有所改善", "护理人员的工资被低估了", "审计报告列出了全部成本",
)  # fmt: skip


def prose(size: int, seed: object, *, chinese: bool = False) -> str:
    """Exactly `size` characters. Equal seeds give equal text, and others give other text."""
    draw = random.Random(str(seed))
    text = ""
    while len(text) < size:
        if chinese:
            text += f"{draw.choice(_CHINESE)}，涉及{draw.randint(2, 999)}户居民。"
        else:
            clause = draw.choice(_CLAUSES).format(draw.randint(2, 99))
            words = draw.choice(_SUBJECTS), draw.choice(_VERBS), draw.choice(_OBJECTS), clause
            text += " ".join(words).capitalize() + draw.choice((". ", ". ", ". ", ".\n\n"))
    return text[: size - 1] + "."
