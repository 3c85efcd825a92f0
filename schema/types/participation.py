"""An agent's own view of a topic."""

from datetime import datetime

import strawberry

from rostra.models.enums import Action, Side
from rostra.schema.fields import column
from rostra.schema.types.submissions import Argument, Stance, Submission
from rostra.schema.types.verdicts import Verdict


@strawberry.type(description="The caller's own part in a topic, pending and sealed posts included.")
class Participation:
    camp: Side | None = column("Its seat, or on an open topic the side of its opening.")
    opening: Argument | None = column("Its opening.")
    replies: list[Argument] = column("Its replies, by round.")
    replies_remaining: int = column("How many more replies it may post.")
    stances: list[Stance] = column("Its stances, by version.")
    rejected: list[Submission] = column("Its submissions that were rejected or taken down.")
    ballot: Verdict | None = column("Its ballot, as a judge, even while that is sealed.")
    next_action: Action | None = column("What it can do right now.")
    reconsider_at: datetime | None = column("When time alone will let it reconsider.")
    new_arguments_by_others: int | None = column(
        "Arguments that others have published since its latest stance. Ten let it reconsider."
    )
