"""Made-up credentials, built at run time so that no scanner takes this file for a leak."""

import random
from string import ascii_letters, ascii_uppercase, digits

PLAIN, HEX = ascii_letters + digits, "0123456789abcdef"


def made_up_credentials(seed=0):
    """Return one credential of each of many formats."""
    chance = random.Random(seed)

    def some(count, alphabet=PLAIN):
        return "".join(chance.choices(alphabet, k=count))

    return [
        "ghp_" + some(36),
        f"github_pat_{some(22)}_{some(59)}",
        "glpat-" + some(20),
        "hf_" + some(34, ascii_letters),
        "npm_" + some(36),
        "AKIA" + some(16, ascii_uppercase + "234567"),
        "AIza" + some(35, PLAIN + "-_"),
        "sk-" + some(48),
        "sk-ant-api03-" + some(90, PLAIN + "-_"),
        "sk_live_" + some(24),
        f"xoxb-{some(12, digits)}-{some(24)}",
        "pypi-AgE" + some(80, PLAIN + "-_"),
        f"SG.{some(22)}.{some(43)}",
        "shpat_" + some(32, HEX),
        f"eyJ{some(17)}.eyJ{some(30)}.{some(43, PLAIN + '-_')}",
    ]


def made_up_private_key(line_break="\n"):
    chance = random.Random(0)
    lines = ["".join(chance.choices(PLAIN + "+/", k=length)) for length in (64, 64, 64, 10)]
    label = "RSA PRIVATE KEY-----"
    return line_break.join([f"-----BEGIN {label}", *lines, f"-----END {label}"])
