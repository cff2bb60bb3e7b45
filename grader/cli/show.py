import click

from exercises.text import plain
from grader.cli.courses import open_set, set_argument, student_option
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import print_json, printable
from grader.course.people.roster import find_student
from grader.course.problem_sets.variants import named_papers


@click.command("show")
@set_argument
@student_option
@click.option("--key", is_flag=True, help="Add the answer keys and the worked solutions.")
@json_option
@with_invocation
def command(
    invocation: Invocation, set_name: str, student_id: str, key: bool, as_json: bool
) -> None:
    """Show a student's problems, issuing them first if needed.

    \b
    Example:
      treegrade show hw1 --student 00123 --key
    """
    with open_set(invocation, set_name) as (course, problem_set):
        (paper,) = named_papers(course, problem_set, [find_student(course, student_id)])
    lang = invocation.language
    if as_json:
        print_json([q.problem.describe(q.id, lang, key=key) for q in paper.questions])
        return
    from grader.render.problems import instructions  # templates are slow to import
    from grader.render.terminal import html_text, keyed_text

    click.secho(printable(f"{paper.title} · {paper.student} {paper.name}"), bold=True)
    if paper.team:
        click.echo(printable(f"{paper.team}: {paper.names}"))
    if text := html_text(instructions(paper, lang)):
        click.echo(printable(f"\n{text}"))
    for question in paper.questions:
        click.secho(f"\n[{question.id}] ({plain(question.points).to(lang)})", bold=True)
        click.echo(printable(keyed_text(question.problem, course.library, lang, key=key)))
