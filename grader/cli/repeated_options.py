"""Refuses an option that is given two values, where click would keep the last without a word."""

import copy

import click


def refuse_repeats(command: click.Command, ctx: click.Context, args: list[str]) -> None:
    """Check a command's arguments, and those of the subcommand that they name."""
    single = [
        param
        for param in command.params
        if isinstance(param, click.Option) and not (param.multiple or param.is_flag)
    ]
    params = [_collecting(param) if param in single else param for param in command.get_params(ctx)]
    lenient = click.Context(command, resilient_parsing=True)  # other errors are left to click
    parser = click.Command(command.name, params=params, add_help_option=False).make_parser(lenient)
    values, rest, _order = parser.parse_args(list(args))
    for option in single:
        given = values.get(str(option.name))
        if isinstance(given, list) and len(set(given)) > 1:
            raise click.UsageError(
                f"{option.opts[0]} takes one value, but was given {len(given)}. "
                "Nothing was done. Run the command once for each."
            )
    if isinstance(command, click.Group) and rest and (inner := command.get_command(ctx, rest[0])):
        refuse_repeats(inner, ctx, rest[1:])


def _collecting(param: click.Parameter) -> click.Parameter:
    twin = copy.copy(param)
    twin.multiple = True
    return twin
