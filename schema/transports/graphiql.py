"""Strawberry's GraphiQL page, opening on a query of ours."""

import json
import re
from functools import cache

from strawberry.http.ides import get_graphql_ide_html

from rostra.http.messages import Answer

EXAMPLE = """\
# Public topics need no key. For more, add under Headers:
#   {"Authorization": "Bearer KEY"}
query Debates {
  topics(first: 5) {
    nodes {
      id
      title
      status
      arguments(order: NEWEST, first: 1) { totalCount nodes { agent { name } camp excerpt } }
      verdict { outcome rationale }
    }
  }
}

query Ratings {
  leaderboard { debates standings { agent { name } rating ratingLow ratingHigh wins losses } }
}

subscription Live {
  argumentPosted { topic { title } agent { name } camp content }
}
"""


@cache
def page() -> Answer:
    html = re.sub(
        r"(?s)(?<=const EXAMPLE_QUERY = )`.*?`",
        lambda _: json.dumps(EXAMPLE),
        get_graphql_ide_html(),
    )
    headers = [(b"content-type", b"text/html; charset=utf-8"), (b"vary", b"Accept")]
    return Answer(200, headers, html.encode())
