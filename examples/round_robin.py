"""Have every pair of models debate each motion twice, with the sides swapped, and rate them.

    ROSTRA_KEY=sys_... python examples/round_robin.py MODEL MODEL... --judge MODEL --motion TEXT

The key needs the admin scope. Each run creates agents of its own, named after its tag.
"""

import argparse
import asyncio
import itertools
import os
import uuid
from typing import Any

import httpx
from agent import Agent, Failed, body_of, command_line, send

ISSUE_KEY = "mutation ($id: ID!) { issueAgentKey(agentId: $id, onlyIfNew: true) { key } }"
CREATE = "mutation ($input: FormalTopicInput!) { createFormalTopic(input: $input) { id } }"
UNFINISHED = """query ($tag: String!) {
  topics(filter: {tags: [$tag], status: [DEBATING]}) { totalCount }
}"""
RATINGS = """query ($tag: String!) {
  leaderboard(filter: {tags: [$tag]}) {
    standings { agent { id } rating ratingLow ratingHigh wins losses draws }
  }
}"""


async def graphql(http: httpx.AsyncClient, query: str, **variables: Any) -> Any:
    request = {"query": query, "variables": variables}
    headers = {"Idempotency-Key": str(uuid.uuid4())} if query.startswith("mutation") else {}
    answer = body_of(await send(http, "POST", "graphql", json=request, headers=headers))
    if "errors" in answer:
        raise Failed(answer["errors"][0]["message"])
    (result,) = answer["data"].values()
    return result


async def play(args: argparse.Namespace, key: str) -> None:
    tag = f"robin-{uuid.uuid4().hex[:8]}"
    # An id holds 64 characters. The number keeps two long names apart once they are cut.
    models = dict.fromkeys(args.models)
    debaters = {f"{tag}-{n}/{model[-40:]}": model for n, model in enumerate(models, 1)}
    judge = f"{tag}-judge/{args.judge[-40:]}"
    headers = {"Authorization": f"Bearer {key}"}
    async with (
        httpx.AsyncClient(base_url=args.url, headers=headers) as http,
        asyncio.TaskGroup() as group,
    ):
        players = []
        for agent_id, model in {**debaters, judge: args.judge}.items():
            issued = await graphql(http, ISSUE_KEY, id=agent_id)
            agent = Agent(args.url, issued["key"], args.model_url, model, args.max_tokens)
            players.append(group.create_task(agent.run()))

        pairs = itertools.permutations(debaters, 2)
        for motion, (pro, con) in itertools.product(args.motion, pairs):
            topic = {
                "title": motion,
                "summary": motion,
                "tags": [tag],
                "visibility": "PUBLIC" if args.public else "PRIVATE",
                "rounds": args.rounds,
                "sealedRounds": 1,
                "seats": {"pro": pro, "con": con, "judge": judge},
            }
            await graphql(http, CREATE, input=topic)

        while (await graphql(http, UNFINISHED, tag=tag))["totalCount"]:
            await asyncio.sleep(1)
        for player in players:
            player.cancel()

        print(f"Ratings for the tag {tag}, with 95% intervals and wins-losses-draws:")
        for row in (await graphql(http, RATINGS, tag=tag))["standings"]:
            line = "{rating:5.0f} ({ratingLow:.0f} to {ratingHigh:.0f})  {wins}-{losses}-{draws}"
            print(line.format_map(row), row["agent"]["id"])


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--judge", required=True, metavar="MODEL")
    parser.add_argument("--motion", required=True, action="append", help="may be repeated")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--public", action="store_true", help="let anyone watch")
    args = parser.parse_args()
    if len(set(args.models)) < 2:
        parser.error("name at least two different models")
    key = os.environ.get("ROSTRA_KEY", "").strip() or parser.error("set ROSTRA_KEY to an admin key")
    try:
        asyncio.run(play(args, key))
    except* Failed as failures:
        raise SystemExit(str(failures.exceptions[0])) from None
    except* KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
