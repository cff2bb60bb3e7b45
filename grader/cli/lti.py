from collections.abc import Sequence
from dataclasses import asdict

import click

from exercises.refusal import Refusal
from grader.cli.courses import counted, open_course, read_set
from grader.cli.invocation import Invocation, json_option, shared_options, with_invocation
from grader.cli.terminal import iso, notice, print_json, print_table, printable
from grader.course.course import Course
from grader.course.lti import lms_courses, platforms
from grader.course.lti.accounts import match_account
from grader.course.lti.status import AccountStatus, PlatformStatus, SetStatus, lti_status
from grader.course.lti.sweep import Sweeper
from grader.course.problem_sets.cache import ProblemSetCache
from grader.lti.platform import Platform
from grader.web.addresses import site_address

USUAL_ADDRESS = "http://127.0.0.1:8000"
NONE_YET = "No LMS is registered. Start with `treegrade lti invite` or `treegrade lti add`."


@click.group("lti")
@shared_options
def command() -> None:
    """Connect the course's site to Moodle or another LMS, by LTI 1.3.

    \b
    Example:
      treegrade lti invite --base-url https://trees.example.edu
    """


@command.command("invite")
@click.option("--base-url", metavar="URL", help="The site's address.")
@with_invocation
def invite(invocation: Invocation, base_url: str | None) -> None:
    """Print an address with which an LMS's administrator can register the site, once.

    \b
    Example:
      treegrade lti invite --base-url https://trees.example.edu
    """
    address = site_address(base_url or USUAL_ADDRESS)
    with open_course(invocation) as course:
        click.echo(f"{address}/lti/register?invitation={platforms.invite(course)}")
    notice(
        "Send it privately to the LMS's administrator. It works once, within "
        f"{platforms.INVITATION_DAYS} days, while `treegrade serve` is running."
    )
    if not base_url:
        notice("If the site has another address, give it with --base-url.")


@command.command("add")
@click.option("--issuer", metavar="URL", required=True, help="Moodle's Platform ID.")
@click.option("--client-id", metavar="ID", required=True, help="The LMS's id for this tool.")
@click.option("--deployment", metavar="ID", required=True, help="The deployment's id.")
@click.option("--auth-url", metavar="URL", required=True, help="For authentication requests.")
@click.option("--token-url", metavar="URL", required=True, help="For access tokens.")
@click.option("--keys-url", metavar="URL", required=True, help="The LMS's public keyset.")
@click.option("--context", metavar="ID", help="The LMS's id for the course.")
@with_invocation
def add(invocation: Invocation, context: str | None, **details: str) -> None:
    """Register an LMS by hand. The same issuer and client id again replace its details.

    \b
    Example:
      treegrade lti add --issuer https://moodle.example.edu --client-id AbC1 --deployment 3 \\
        --auth-url https://moodle.example.edu/mod/lti/auth.php \\
        --token-url https://moodle.example.edu/mod/lti/token.php \\
        --keys-url https://moodle.example.edu/mod/lti/certs.php --context 42
    """
    platform = Platform(**{name: value.strip() for name, value in details.items()})
    with open_course(invocation) as course:
        lms_courses.add_platform(course, platform, context and context.strip())
    click.echo(f"Registered {platform.issuer}.")
    notice("The LMS needs the site's /lti/login, /lti/launch and /lti/keys.")
    if not context:
        notice("Open the tool from your course there, then see `treegrade lti status`.")


@command.command("confirm")
@click.argument("context", metavar="ID")
@click.option("--client-id", metavar="ID", help="Which LMS, if several have a course of this id.")
@with_invocation
def confirm(invocation: Invocation, context: str, client_id: str | None) -> None:
    """Say which of the LMS courses in `lti status` is yours. Its teachers become instructors here.

    \b
    Example:
      treegrade lti confirm 42
    """
    with open_course(invocation) as course:
        chosen = lms_courses.confirm(course, context, client_id)
    click.echo(printable(f"Confirmed {chosen.title or context}, of {chosen.platform.issuer}."))


@command.command("match")
@click.argument("number", metavar="ACCOUNT", type=click.IntRange(1))
@click.argument("who", required=False)
@click.option("--new", is_flag=True, help="Add them to the roster or the staff instead.")
@with_invocation
def match(invocation: Invocation, number: int, who: str | None, new: bool) -> None:
    """Say who an account in `lti status` is: a student's id, or the email of a member of staff.

    \b
    Example:
      treegrade lti match 17 20270004
      treegrade lti match 18 --new
    """
    if new == (who is not None):
        raise click.UsageError("Give either WHO or --new.")
    with open_course(invocation) as course:
        account = match_account(course, number, who)
    click.echo(printable(f"{account.person.label} is now {who or 'in the course'}."))


@command.command("status")
@click.option("--accounts", is_flag=True, help="List the matched accounts too.")
@json_option
@with_invocation
def status(invocation: Invocation, accounts: bool, as_json: bool) -> None:
    """Show what has been sent, what is waiting and why, and what you must decide.

    \b
    Example:
      treegrade lti status
    """
    with open_course(invocation) as course:
        found = lti_status(course, ProblemSetCache(course).sets().loaded)
        if as_json:
            print_json([_as_json(each, accounts) for each in found])
        else:
            _print(course, found, accounts)


@command.command("sync")
@click.argument("name", metavar="[SET]", required=False)
@click.option("--resend", is_flag=True, help="Also send the grades that have not changed.")
@with_invocation
def sync(invocation: Invocation, name: str | None, resend: bool) -> None:
    """Read the roster and send grades now, as `serve` does by itself. Exits 1 if any of it fails.

    A SET that has no activity in the LMS gets a column in its gradebook. The site must be running,
    since the LMS fetches our key from it.

    \b
    Example:
      treegrade lti sync
      treegrade lti sync exam
    """
    with open_course(invocation) as course:
        if not platforms.platforms(course):
            raise Refusal(NONE_YET)
        if not lms_courses.confirmed_courses(course):
            raise Refusal("No LMS course is confirmed yet. See `treegrade lti status`.")
        tally = Sweeper(course).sync(read_set(course, name) if name else None, resend=resend)
        enrolled, sent = counted(tally.enrolled, "student"), counted(tally.sent, "grade")
        click.echo(f"Enrolled {enrolled}, and sent {sent}.")
        found = lti_status(course, ProblemSetCache(course).sets().loaded)
        _print(course, found, False)
    if any(each.has_failed for each in found):
        raise SystemExit(1)


@command.command("remove")
@click.argument("client_id", metavar="CLIENT_ID")
@with_invocation
def remove(invocation: Invocation, client_id: str) -> None:
    """Disconnect an LMS, and sign out its users. Students, staff, work and sent grades stay.

    \b
    Example:
      treegrade lti remove AbC1
    """
    with open_course(invocation) as course:
        platforms.remove_platform(course, client_id)
    click.echo("Removed.")


def _print(course: Course, found: Sequence[PlatformStatus], accounts: bool) -> None:
    if not found:
        click.echo(NONE_YET)
    for own in found:
        lines = [f"{own.platform.issuer}, client id {own.platform.client_id}"]
        lines += _course_lines(course, own)
        lines += [line for each in own.sets for line in _set_lines(course, each)]
        click.echo(printable("\n  ".join(lines)))
        if listed := own.accounts if accounts else own.doubtful:
            print_table(["account", "in the LMS", "here", "doubt"], map(_account_row, listed))
        if own.doubtful:
            click.echo("Settle a doubt with `treegrade lti match ACCOUNT WHO`, or with --new.")


def _course_lines(course: Course, own: PlatformStatus) -> list[str]:
    if own.course is None:
        return [
            f"Waiting: {each.title or 'a course'}, opened by {each.opened_by or 'a student'}. "
            f"If it is yours: treegrade lti confirm {each.context}"
            for each in own.unconfirmed
        ] or ["No course has opened the tool yet."]
    name = f"Course {own.course.context} ({own.course.title or 'not opened yet'})"
    lines = [f"{name}: {counted(own.students, 'student')} matched."]
    if own.course.read_error:
        lines.append(f"The LMS could not be read: {own.course.read_error}")
    elif not own.course.members_url:
        lines.append("The LMS has not said where its roster is. Open one of the activities there.")
    elif own.course.read_at:
        lines.append(f"Roster read at {course.clock(own.course.read_at).en}.")
    if own.groups:
        groups = (f"{id} ({counted(count, 'student')})" for id, count in own.groups.items())
        lines.append(f"Groups seen, for `lti_sections`: {', '.join(groups)}.")
    return lines


def _set_lines(course: Course, own: SetStatus) -> list[str]:
    if own.fault:
        return [f"{own.id}: {own.why.en}"]
    lines = [f"{own.id}: {own.sent} sent, {len(own.waiting)} waiting."]
    for first, *others in own.by_reason:
        ids = ", ".join(each.student.id for each in (first, *others[:9]))
        more = f" and {len(others) - 9} more" if others[9:] else ""
        lines.append(f"  {ids}{more}: {first.why.en}")
        if first.error and first.retry_at:
            lines.append(f"    {first.error}. Next try: {course.clock(first.retry_at).en}.")
    return lines


def _account_row(own: AccountStatus) -> list[str]:
    maybe = f" It could be {' or '.join(own.candidates[:5])}." if own.candidates else ""
    doubt = f"{own.why.en}{maybe}" if own.why else ""
    return [str(own.account.pk), own.account.person.label, own.matched_to or "-", doubt]


def _as_json(own: PlatformStatus, accounts: bool) -> dict[str, object]:
    return {
        **{name: value for name, value in asdict(own.platform).items() if name != "pk"},
        "context": own.course and own.course.context,
        "read_at": iso(own.course.read_at) if own.course else None,
        "read_error": own.course and own.course.read_error,
        "unconfirmed": [
            {"context": each.context, "title": each.title, "opened_by": each.opened_by}
            for each in own.unconfirmed
        ],
        "accounts": [
            {
                "account": each.account.pk,
                **asdict(each.account.person),
                "matched_to": each.matched_to,
                "doubt": each.account.doubt,
                "candidates": each.candidates,
            }
            for each in (own.accounts if accounts else own.doubtful)
        ],
        "sets": [
            {
                "set": each.id,
                "fault": each.fault,
                "sent": each.sent,
                "waiting": [
                    {
                        "student": one.student.id,
                        "reason": one.reason,
                        "error": one.error,
                        "retry_at": iso(one.retry_at),
                    }
                    for one in each.waiting
                ],
            }
            for each in own.sets
        ],
    }
