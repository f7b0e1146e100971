"""Recognises a page that stands in the way of the real one: a check for robots, a sign-in, or an error."""

import re

_CHECK = re.compile(
    r"""just\ a\ moment | one\ moment | checking\ (your|if\ the\ site) | attention\ required | access\ denied
    | (verify|verifying|confirm|prove)\ (that\ )?you(\ are|[’']re)\ (a\ )?(human|not) | (not|you)\ a\ robot
    | unusual\ traffic | captcha | enable\ (javascript|js|cookies) | too\ many\ requests""",
    re.IGNORECASE | re.VERBOSE,
)
_SIGN_IN = re.compile(
    r"""session\ (has\ )?(ended|expired|timed\ out) | (been|are|were)\ (signed|logged)\ out
    | (sign|log)\ ?in\ (again|to\ (continue|view|see|read|access))""",
    re.IGNORECASE | re.VERBOSE,
)

# In characters. A page that says more has content of its own, and only a notice is judged by its words.
_BRIEF = 1200
_NOTICE = 500
_FIRST_ERROR_STATUS = 400


def obstacle_in(
    text: str, *, status: object, asks_for_password: bool, has_robot_check: bool, is_only_form: bool
) -> str:
    """Returns a clause that says what a tab shows in place of its page, or "". `text` includes its title."""
    shown = without_destinations(text)
    if len(shown) > _BRIEF:
        return ""
    if asks_for_password or (len(shown) < _NOTICE and _SIGN_IN.search(shown)):
        return "the site asks for a sign-in"
    if len(shown) < _NOTICE and (has_robot_check or _CHECK.search(shown)):
        return "the site is checking for robots, or has refused the visit"
    return error_of(status) or ("the page is only a form, such as a sign-in" if is_only_form else "")


def without_destinations(markdown: str) -> str:
    """Returns Markdown without the addresses of its links and images, which no reader sees."""
    return re.sub(r"(?<=\])\([^\s()]*\)", "", markdown)


def error_of(status: object) -> str:
    """Returns a clause on a page's HTTP status if that is an error, and otherwise ""."""
    is_error = isinstance(status, int) and status >= _FIRST_ERROR_STATUS
    return f"the site answered with error {status}" if is_error else ""
