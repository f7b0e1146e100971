"""`elbowroom health`: reports on the daemon and its actors."""

import json
import sys

import click

from elbowroom.protocol.wire import Hello, Json
from elbowroom.services.client.link import GREETING_DEADLINE, NoDaemon, connect, lock_owner
from elbowroom.services.storage.home import Home


@click.command("health")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option(
    "--check", is_flag=True, help="Instead, try a scan, map, trash and restore in a temporary folder."
)
def command(as_json: bool, check: bool) -> None:
    """Check the daemon. Exits 0 only when it is healthy.

    \b
    Examples:
      elbowroom health --json
      elbowroom health --check
    """
    if check:
        sys.exit(0 if _check(as_json) else 1)
    report = examine(Home.locate())
    click.echo(json.dumps(report) if as_json else _describe(report))
    sys.exit(0 if report["status"] == "ok" else 1)


def _check(as_json: bool) -> bool:
    from elbowroom.services.cli.self_check import try_jobs

    outcomes = []
    for outcome in try_jobs():
        outcomes.append(outcome)
        if not as_json:
            click.echo(f"{outcome.job:<8} {'ok' if outcome.ok else 'FAILED':<7} {outcome.detail}")
    works = all(outcome.ok for outcome in outcomes)
    if as_json:
        checks = [outcome._asdict() for outcome in outcomes]
        click.echo(json.dumps({"status": "ok" if works else "failed", "checks": checks}))
    return works


def examine(home: Home) -> Json:
    """Returns the daemon's health report or, if it does not answer, a report that says why."""
    report: Json = {"status": "unresponsive", "pid": None, "socket": str(home.socket), "actors": []}
    try:
        with connect(home, Hello("control")) as link:
            link.socket.settimeout(GREETING_DEADLINE)
            identity = {key: link.welcome.get(key) for key in ("pid", "release")}
            return report | identity | link.request({"command": "health"})
    except NoDaemon as absence:
        status = "stale-socket" if absence.trouble == "refused" else absence.trouble
        return report | {"status": status, "pid": lock_owner(home) or None, "detail": str(absence)}
    except OSError as error:
        return report | {"pid": lock_owner(home) or None, "detail": f"the daemon did not answer ({error})"}


def _describe(report: Json) -> str:
    daemon = f"pid {report['pid']} on {report['socket']}, release {report.get('release')}"
    lines = [f"{report['status']}: {report.get('detail', daemon)}"]
    for actor in report["actors"]:
        details = "  ".join(
            f"{key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for key, value in actor.items()
            if key not in ("name", "state")
        )
        lines.append(f"  {actor['name']:<10} {actor['state']:<10} {details}")
    return "\n".join(lines)
