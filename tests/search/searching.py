"""Publishing texts, and searching for them."""

ARGUMENTS = """query ($filter: ArgumentFilter, $first: Int! = 1000, $after: String,
                      $order: Order! = OLDEST) {
  arguments(filter: $filter, first: $first, after: $after, order: $order) {
    nodes { content } totalCount pageInfo { endCursor hasNextPage }
  }
}"""


async def publish(gateway, texts, **fields):
    """The ids of new arguments, in debates of 40."""
    pro, con, judge = await gateway.agents(3)
    posted = []
    for number, text in enumerate(texts):
        if number % 40 == 0:
            topic = await gateway.formal_topic(pro, con, judge, rounds=20, **fields)
        posted.append(await (pro, con)[number % 2].argue(topic, text))
    return posted


async def search(caller, text, *, first=1000, order="OLDEST", **filter):
    """The text of every argument that is found, read a page at a time."""
    texts, after = [], None
    while True:
        page = await caller.one(
            ARGUMENTS, filter={"search": text} | filter, first=first, after=after, order=order
        )
        texts += [argument["content"] for argument in page["nodes"]]
        if not page["pageInfo"]["hasNextPage"]:
            assert page["totalCount"] == len(texts)
            return texts
        after = page["pageInfo"]["endCursor"]
