"""Mail addresses: their one spelling, and which of them may sign up."""

import re
from functools import partial
from typing import Literal

from email_validator import EmailNotValidError, validate_email

from rostra.errors import BadInput

SignupPolicy = Literal["open", "closed"] | list[str]

_validated = partial(
    validate_email, check_deliverability=False, test_environment=True, allow_smtputf8=False
)


def normalized(typed: str) -> str:
    """The one spelling under which an address is known. No name server is asked."""
    try:
        valid = _validated(typed.strip())
    except EmailNotValidError as error:
        raise BadInput(str(error), field="email") from None
    return f"{valid.local_part}@{valid.ascii_domain}".lower()


def mailbox(email: str) -> str:
    """Where mail to an address lands, whatever `+tag` it carries."""
    return re.sub(r"\+[^@]*", "", email)


def admits(policy: SignupPolicy, email: str) -> bool:
    if isinstance(policy, str):
        return policy == "open"
    valid = _validated(email)
    return valid.ascii_domain in policy or valid.domain in policy
