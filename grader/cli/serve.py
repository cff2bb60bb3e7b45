import click

from grader.cli.courses import no_sandbox_option, open_course
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice
from grader.cli.workers import asked_cluster, jobs_option, scheduler_option
from grader.course.autograding.background import BackgroundMarker
from grader.course.autograding.executors import site_runner
from grader.course.lti.sweep import Sweeper
from grader.course.people.login_links import instructor_token
from grader.course.submissions.time_up import collecting
from grader.web.addresses import link, site_address
from grader.web.app import course_app
from grader.web.server import listen, serve


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on. 0 picks a free one.",
)
@click.option("--public-url", metavar="URL", help="The site's address behind a TLS proxy.")
@jobs_option
@scheduler_option
@click.option(
    "--hide-link", is_flag=True, help="Omit the instructor's link, such as to keep it out of logs."
)
@no_sandbox_option
@with_invocation
def command(
    invocation: Invocation,
    host: str,
    port: int,
    public_url: str | None,
    jobs: int | None,
    scheduler: str | None,
    hide_link: bool,
    no_sandbox: bool,
) -> None:
    """Run the course's site, and print the instructor's link to it.

    Students sign in with the personal links that `roster links` lists. Ctrl-C stops the site, and
    any work not yet marked is marked at the next start.

    \b
    Example:
      treegrade serve
      treegrade serve --port 8000 --public-url https://trees.example.edu --hide-link
    """
    public = site_address(public_url) if public_url else ""
    confined = not no_sandbox
    with (
        open_course(invocation) as course,
        listen(host, port) as listener,
        asked_cluster(jobs, scheduler, confined=confined)
        or site_runner(jobs, confined=confined) as runner,
        BackgroundMarker(runner, course.limits) as pool,
        Sweeper(course),
    ):
        course.check_writable()

        def announce(address: str) -> None:
            click.echo(f"Serving on {address}")
            if not hide_link:
                click.echo(
                    f"Instructor's link: {link(public or address, instructor_token(course))}"
                )
            notice(f"Students' links: treegrade roster links --base-url {public or address}")

        app = course_app(course, pool, invocation.language, public)
        if pool.no_sandbox:
            notice(f"The site will refuse code. {pool.no_sandbox}")
        if not (public.startswith("https:") or listener.getsockname()[0] in ("127.0.0.1", "::1")):
            notice(
                "Links will cross the network unencrypted. Put a TLS proxy in front of the site."
            )
        pool.resume(course)
        with collecting(course, app.extensions["treegrade"].set_cache, pool):
            serve(app, listener, announce, public)
