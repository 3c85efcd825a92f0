"""`rostra debate`: a run of one debate, printed as it goes."""

from collections import Counter
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import count
from pathlib import Path

from rich.console import Console
from rich.text import Text

from rostra.client import limits
from rostra.client.errors import Stopped
from rostra.client.graphql import Client, Json
from rostra.client.options import DEFAULT_URL
from rostra.client.terminal import exit_status, printable, say
from rostra.runner import motions, schedule
from rostra.runner.checking import checked
from rostra.runner.gateways import AnyGateway, LocalGateway
from rostra.runner.model_settings import ModelSettings
from rostra.runner.plans import Plan
from rostra.runner.run import Run
from rostra.runner.schedule import Debate
from rostra.runner.spending import Ledger, Usage

GO_ON = "Run the same command to go on with this debate."
STYLES = {"PRO": "bold blue", "CON": "bold dark_orange", "JUDGE": "bold"}

SHARE = "mutation ($id: ID!) { createShareLink(topicId: $id) { token } }"
RESULT = """
query ($id: ID!) {
  topic(id: $id) {
    verdict { outcome }
    ballots { judge { id } outcome value rationale tokensInput tokensOutput }
    arguments { nodes { agent { id } tokensInput tokensOutput } }
  }
}
"""


def plan_for(
    question: str,
    pro: ModelSettings,
    con: ModelSettings,
    judges: list[ModelSettings],
    *,
    context: Path | None,
    rounds: int,
    public: bool,
) -> Plan:
    """Its name follows from its terms, so that the same command finds an unfinished debate."""
    fields = {"title": question, "context": motions.read_text(context) if context else None}
    if len(question) > limits.LINE:
        fields |= {"title": f"{question[: limits.LINE - 1]}…", "summary": question}
    try:
        motion = motions.parse(fields)
    except ValueError as error:
        raise Stopped(f"Cannot debate this. Its {error}.") from None

    def table(settings: ModelSettings) -> str:
        return settings.model[-32:].strip()

    debaters = {f"{table(pro)} (pro)": pro, f"{table(con)} (con)": con}
    panel = {table(each) + (f" {n + 1}" if n else ""): each for n, each in enumerate(judges)}
    seats = [(each.model, each.params) for each in (pro, con, *judges)]
    plan = {
        "name": f"debate-{schedule.digest([fields, seats, rounds, public])[:8]}",
        "motions": [motion],
        "debaters": [*debaters],
        "judges": [*panel],
        "rounds": rounds,
        "public": public,
        "models": debaters | panel,
    }
    return checked(Plan, plan)


def main(plan: Plan, gateway: AnyGateway) -> int:
    return exit_status(hold(plan, gateway), f"Stopped. {GO_ON}")


async def hold(plan: Plan, gateway: AnyGateway) -> bool:
    """False if the debate is left unfinished."""
    status, out = Console(stderr=True), Console()
    if status.is_terminal and out.is_terminal:
        status = out  # only the console that draws the spinner can print above it
    notify, printer = partial(say, status), Printer(plan, out)
    async with gateway.connect(notify) as client:
        run = Run(client, gateway.key, plan, notify)
        await run.load()
        pro, con = plan.debaters
        repeats = (Debate(plan.motions[0], pro, con, repeat) for repeat in count())
        debate = next(each for each in repeats if not run.records.is_finished(each))
        async with run.seated([debate]):
            topic_id = (await run.records.open(debate)).id
            link = await _link(client, gateway.key, topic_id, public=plan.public)
            for url in dict.fromkeys(each.url for each in plan.models.values()):
                names = dict.fromkeys(m.model for m in plan.models.values() if m.url == url)
                notify(f"Using {', '.join(names)} at {url}")
            notify(f"Watch it live: {link}")
            say(printer.console, debate.motion.title, "bold")
            run.on_turn = printer.turn
            with _spinner(status):
                await run.hold(debate)
        if run.failures:
            notify(f"The debate is unfinished. {GO_ON}")
            return False
        topic = await client.call(gateway.key, RESULT, id=topic_id)
    printer.ballots(topic["ballots"])
    say(status)
    notify(f"It took {_cost(plan, topic, run.records.held[debate.key].unposted)}.")
    if isinstance(gateway, LocalGateway):
        page = link.removeprefix(client.url)
        notify(f"To read it again, run `rostra serve` and open {DEFAULT_URL}{page}")
    printer.verdict(topic)
    return True


def _spinner(console: Console) -> AbstractContextManager[object]:
    return console.status("Waiting for the models") if console.is_terminal else nullcontext()


def _cost(plan: Plan, topic: Json, unposted: dict[str, Usage]) -> str:
    ledger = Ledger(plan)
    ledger.by_agent.update(unposted)
    for post in (*topic["arguments"]["nodes"], *topic["ballots"]):
        author = post.get("agent") or post["judge"]
        ledger.add(author["id"], Usage(post["tokensInput"], post["tokensOutput"]))
    return str(ledger)


async def _link(client: Client, key: str, topic_id: str, *, public: bool) -> str:
    link = f"{client.url}/topics/{topic_id}"
    if public:
        return link
    return f"{link}#share={(await client.call(key, SHARE, id=topic_id))['token']}"


class Printer:
    def __init__(self, plan: Plan, console: Console) -> None:
        self.console = console
        self._plan = plan
        pro, con = (plan.models[table].model for table in plan.debaters)
        self._models = {"PRO": pro, "CON": con}
        self._heard: dict[tuple[int, str], str] = {}
        steps = schedule.turns(plan, "PRO", "CON")
        self._unprinted = [(round, side) for round, sides in steps for side in sides]

    def turn(self, briefing: Json, posted: Json) -> None:
        """Prints its speech, after any from before the debate was resumed."""
        for speech in (*briefing["transcript"], posted):
            if speech.get("camp") in self._models:
                self._heard[speech["round"], speech["camp"]] = speech["content"]
        # The openings are written together, and pro's is printed first whichever is quicker.
        while self._unprinted and self._unprinted[0] in self._heard:
            round, side = place = self._unprinted.pop(0)
            heading = f"Round {round + 1}, {side.lower()}: {self._models[side]}"
            self._section(heading, STYLES[side], self._heard[place])

    def ballots(self, ballots: list[Json]) -> None:
        for ballot in ballots:
            model = self._plan.models[self._plan.agents[ballot["judge"]["id"]]].model
            finding = f"{ballot['outcome'].lower()}, confidence {ballot['value']['confidence']:.0%}"
            self._section(f"Judge {model}: {finding}", STYLES["JUDGE"], ballot["rationale"])

    def verdict(self, topic: Json) -> None:
        outcome = topic["verdict"]["outcome"]
        text = "a draw" if outcome == "DRAW" else f"{outcome.lower()} wins"
        if topic["ballots"][1:]:
            votes = Counter(ballot["outcome"].lower() for ballot in topic["ballots"]).most_common()
            text += f" ({', '.join(f'{side} {number}' for side, number in votes)})"
            if votes[1:] and votes[0][1] == votes[1][1]:
                text += ", by the first-seated judge's casting vote"
        say(self.console)
        say(self.console, f"Verdict: {text}", STYLES.get(outcome, "bold"))

    def _section(self, heading: str, style: str, text: str) -> None:
        console = self.console
        say(console)
        say(console, heading, style)
        for line in text.splitlines():
            console.print(Text(printable(console, line)), soft_wrap=not console.is_terminal)
