"""One agent's turn: reading its briefing, having its model write, and posting the result."""

import json
from collections.abc import Callable

from rostra.client.agents import Agent
from rostra.client.errors import Refused
from rostra.client.graphql import Client, Json
from rostra.runner import answers, prompts
from rostra.runner.answers import Unreadable
from rostra.runner.model import OUT_OF_TOKENS, Answer, Model, ModelFailed
from rostra.runner.prompts import Prompts
from rostra.runner.spending import Usage

Charge = Callable[[Usage], None]

DRAFTS = 5
TOKENS_A_WORD = 3  # about twice the usual, since models overrun a length that they are given

BRIEFING = """
query ($id: ID!) {
  briefing(topicId: $id) {
    topicId format title summary proClaim conClaim context debaterContext
    camp action round roundCount verdictJsonSchema
    transcript { id round camp mine content sources { label url } }
  }
}
"""
POST = "mutation ($input: ArgumentInput!) { postArgument(input: $input) { id } }"
MUTATIONS = {
    "OPENING": POST,
    "REPLY": POST,
    "VERDICT": "mutation ($input: VerdictInput!) { submitVerdict(input: $input) { id } }",
    "FINAL_STANCE": (
        "mutation ($input: FinalStanceInput!) { declareFinalStance(input: $input) { id } }"
    ),
}


class Conversation:
    """One turn's exchange with a model, and the tokens that all its drafts have cost."""

    def __init__(self, model: Model, briefing: Json, charge: Charge, rank: int = 0) -> None:
        self.instructions = prompts.WARNING
        self.usage = Usage()
        self._model, self._charge, self._rank = model, charge, rank
        self._messages: list[Json] = []
        self._unsent = [prompts.material(briefing)]

    def tell(self, text: str) -> None:
        """It joins the next message, since some models insist that the roles alternate."""
        self._unsent.append(text)

    async def write(self, request: str, schema: Json | None = None) -> str:
        system = {"role": "system", "content": self.instructions}
        asking = {"role": "user", "content": "\n\n".join([*self._unsent, request])}
        messages = [system, *self._messages, asking]
        answer = await self._model.complete(messages, schema, self._rank)
        self.usage += answer.usage
        self._charge(answer.usage)
        name = self._model.name
        if _was_cut(messages, answer.usage):
            raise ModelFailed(
                f"{name}: the transcript is too long for it. Its endpoint read only "
                f"{answer.usage.input:,} tokens. Give it a larger context."
            )
        self._require_whole(answer)
        self._messages += [asking, {"role": "assistant", "content": answer.text}]
        self._unsent = []
        return answer.text

    def _require_whole(self, answer: Answer) -> None:
        cause = f"(finish_reason: {answer.cut_off_by})"
        if answer.cut_off_by in OUT_OF_TOKENS:
            if not answer.text:
                raise ModelFailed(
                    f"{self._model.name}: ran out of tokens before it wrote an answer {cause}. "
                    "Raise its max_tokens."
                )
            words = (self._model.settings.max_tokens or answer.usage.output) // TOKENS_A_WORD
            raise Unreadable(
                f"The answer was cut off {cause}. "
                f"It needs a higher max_tokens, or at most {max(words, 1):,} words."
            )
        if answer.cut_off_by:
            raise Unreadable(f"The answer was cut off {cause}.")
        if not answer.text:
            raise Unreadable("The answer was empty.")

    async def fill(self, request: str, schema: Json) -> Json:
        request += f" Answer only with JSON that fits this schema: {json.dumps(schema)}"
        return answers.json_in(await self.write(request, schema), schema)

    async def choose(self, question: str, *sides: str) -> str:
        schema = {
            "type": "object",
            "properties": {"side": {"type": "string", "enum": sides}},
            "required": ["side"],
            "additionalProperties": False,
        }
        return str((await self.fill(question, schema))["side"])


def _was_cut(messages: list[Json], usage: Usage) -> bool:
    """Ollama cuts a prompt to fit without a word, and then reports a full context as its size."""
    characters = sum(len(message["content"]) for message in messages)
    fills_a_context = usage.input > 1000 and (usage.input + 8) % 1024 <= 16
    return fills_a_context and characters > 6 * usage.input


class Participant:
    """An agent, with the model that speaks for it."""

    def __init__(self, client: Client, agent: Agent, model: Model, templates: Prompts) -> None:
        self.agent, self.model = agent, model
        self._client, self._templates = client, templates

    async def briefing(self, topic_id: str) -> Json:
        briefing: Json = await self._client.call(self.agent.key, BRIEFING, id=topic_id)
        return briefing

    async def take_turn(self, briefing: Json, charge: Charge, rank: int = 0) -> Json:
        """Does the briefing's action, and gives what it posted. `charge` hears of every call."""
        topic_id, action = briefing["topicId"], briefing["action"]
        conversation = Conversation(self.model, briefing, charge, rank)
        for _ in range(DRAFTS):
            try:
                input = {"topicId": topic_id, **await self._draft(conversation, briefing)}
                await self._client.write(self.agent.key, MUTATIONS[action], input=input)
            except (Unreadable, Refused) as refusal:
                fixable = ("BAD_INPUT", "NEEDS_REVISION")
                if isinstance(refusal, Refused) and refusal.code not in fixable:
                    raise
                reason = str(refusal)
                conversation.tell(f"That was refused: {reason}")
            else:
                return input
        what = action.lower().replace("_", " ")
        raise ModelFailed(f"{self.model.name}: no acceptable {what} in {DRAFTS} drafts. {reason}")

    async def _draft(self, conversation: Conversation, briefing: Json) -> Json:
        if briefing["action"] == "FINAL_STANCE":
            sides = "PRO", "CON", "UNDECIDED"
            position = await conversation.choose("Where do you stand now?", *sides)
            return {"position": position, "reason": await conversation.write("Say why, briefly.")}
        if briefing["action"] == "VERDICT":
            draft = await self._verdict(conversation, briefing)
        else:
            draft = await self._speech(conversation, briefing)
        usage = conversation.usage
        return draft | {"tokensInput": usage.input, "tokensOutput": usage.output}

    async def _speech(self, conversation: Conversation, briefing: Json) -> Json:
        side = briefing["camp"] or await conversation.choose("Take a side.", "PRO", "CON")
        conversation.instructions = prompts.instructions(self._templates.debater, briefing, side)
        others = [speech for speech in briefing["transcript"] if not speech["mine"]]
        draft: Json = {"camp": side}
        if briefing["format"] == "FORMAL":
            draft["round"] = briefing["round"]  # so that a late speech cannot land in the next
            number = f"{briefing['round'] + 1} of {briefing['roundCount']}"
            request = f"Give your speech for {side}, in round {number}."
        elif briefing["action"] == "REPLY" and others:
            draft["replyToId"] = others[-1]["id"]
            request = f"{prompts.quoted_speech(others[-1])}\n\nAnswer that speech, for {side}."
        else:
            request = f"Give your opening speech for {side}."
        return draft | {"content": await conversation.write(request)}

    async def _verdict(self, conversation: Conversation, briefing: Json) -> Json:
        conversation.instructions = prompts.instructions(self._templates.judge, briefing, "JUDGE")
        schema = briefing["verdictJsonSchema"]
        fields = schema["properties"]
        if fields.get("key_reasoning") != {"type": "string"}:
            rationale = await conversation.write("Who argued better, and why?")
            request = "Give your verdict. If the sides are A and B, PRO is A."
            value = await conversation.fill(request, schema)
            return {"value": value, "rationale": rationale}
        # A model writes the keys in order, and decides better once it has given its reasons.
        schema = schema | {"properties": {"key_reasoning": None} | fields}
        value = await conversation.fill("Give your verdict, with brief reasons.", schema)
        return {"value": value, "rationale": str(value["key_reasoning"])}
