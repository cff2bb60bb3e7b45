from collections.abc import Sequence

import click

from exercises.refusal import Refusal
from grader.cli.courses import counted, open_course
from grader.cli.invocation import Invocation, json_option, shared_options, with_invocation
from grader.cli.terminal import notice, print_json, print_table, printable
from grader.course.people.login_links import staff_user, token
from grader.course.people.roles import Role
from grader.course.people.staff import (
    StaffMember,
    add_staff,
    find_staff,
    list_staff,
    withdraw_staff_links,
)
from grader.web.addresses import link, site_address


@click.group("staff")
@shared_options
def command() -> None:
    """Manage the course's instructors and assistants.

    \b
    Example:
      treegrade staff add "Assistant 1" --email a1@example.edu --role assistant --section B
    """


@command.command("add")
@click.argument("name")
@click.option("--email", metavar="E", required=True, help="Identifies the person.")
@click.option("--role", type=click.Choice(["instructor", "assistant"]), required=True)
@click.option(
    "--section",
    "sections",
    metavar="NAME",
    multiple=True,
    help="A section that the assistant sees. Repeatable. By default, the whole class.",
)
@with_invocation
def add(invocation: Invocation, name: str, email: str, role: Role, sections: Sequence[str]) -> None:
    """Add a member of staff. Adding the same email again replaces the name, role and sections.

    \b
    Example:
      treegrade staff add "Assistant 1" --email a1@example.edu --role assistant --section B
    """
    if role == "instructor" and sections:
        notice("An instructor sees every section, so --section was not used.")
        sections = ()
    with open_course(invocation) as course:
        member = add_staff(course, name, email, role, sections)
    click.echo(printable(f"{member.name} is an {role}, and sees {_scope(member)}."))
    notice("For the link to send: treegrade staff links --base-url URL")


@command.command("list")
@json_option
@with_invocation
def list_(invocation: Invocation, as_json: bool) -> None:
    """List the staff.

    \b
    Example:
      treegrade staff list --json
    """
    with open_course(invocation) as course:
        members = list_staff(course)
    if as_json:
        keys = "name", "email", "role", "sections", "revoked"
        print_json([{key: getattr(member, key) for key in keys} for member in members])
    else:
        rows = ([m.name, m.email, m.role, "revoked" if m.revoked else _scope(m)] for m in members)
        print_table(["name", "email", "role", "sees"], rows)


@command.command("links")
@click.argument("names", metavar="[WHO]...", nargs=-1)
@click.option("--base-url", metavar="URL", required=True, help="The site's address.")
@click.option("--reissue", is_flag=True, help="Make new links. The old ones stop working.")
@json_option
@with_invocation
def links(
    invocation: Invocation, names: Sequence[str], base_url: str, reissue: bool, as_json: bool
) -> None:
    """List the staff's personal links, or those of the members named by email or name.

    A link shows grades and answer keys, so send each one privately.

    \b
    Example:
      treegrade staff links --base-url https://trees.example.edu
      treegrade staff links a1@example.edu --base-url https://trees.example.edu --reissue
    """
    address = site_address(base_url)
    with open_course(invocation) as course:
        members = [find_staff(course, name) for name in names] or list_staff(course)
        if not members:
            raise Refusal("The course has no named staff. Add them with `treegrade staff add`.")
        if reissue:
            renewed = [member for member in members if names or not member.revoked]
            withdraw_staff_links(course, renewed, reissue=True)
            members = [find_staff(course, member.email) for member in members]
        urls = {
            member: link(address, token(course, staff_user(member).key, member.link_counter))
            for member in members
            if not member.revoked
        }
    if revoked := [member.name for member in members if member.revoked]:
        notice(f"Revoked, so left out: {', '.join(revoked)}. `staff add` lets them in again.")
    header = ["name", "email", "role", "url"]
    rows = [[member.name, member.email, member.role, url] for member, url in urls.items()]
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_table(header, rows)


@command.command("revoke")
@click.argument("names", metavar="WHO...", nargs=-1, required=True)
@with_invocation
def revoke(invocation: Invocation, names: Sequence[str]) -> None:
    """Shut out members of staff, named by email or name, at once. Their decisions stand.

    \b
    Example:
      treegrade staff revoke a1@example.edu
    """
    with open_course(invocation) as course:
        members = {find_staff(course, name) for name in names}
        withdraw_staff_links(course, list(members), reissue=False)
    click.echo(f"Revoked {counted(len(members), 'link')}.")


def _scope(member: StaffMember) -> str:
    if not member.sections:
        return "the whole class"
    return f"section{'s' if member.sections[1:] else ''} {', '.join(member.sections)}"
