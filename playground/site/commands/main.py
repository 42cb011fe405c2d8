"""The `glm-playground` command. Django is loaded only once the arguments are known to be good."""

import argparse
import gc
import io
import os
import sys
import traceback
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from playground import __version__
from playground.language.translation import gettext as _
from playground.site.configuration.environment import host_in_url
from playground.site.stack import with_stack_room

from . import listening

EVERY_INTERFACE = ("0.0.0.0", "::")
# With Python's default of 700, the garbage collector takes a sixth of start-up.
OBJECTS_BETWEEN_COLLECTIONS = 10_000
# Almost all that the server loads as it starts is kept, so a collection then would find nothing to free.
OBJECTS_BETWEEN_COLLECTIONS_AT_START = 1_000_000
# `eval` has no pages to keep waiting, so it collects in fewer, longer pauses.
OBJECTS_BETWEEN_COLLECTIONS_IN_EVAL = 100_000
# Libraries load these if they can: httpx its command line, and Twisted its TLS, which the server never offers.
UNUSED_MODULES = ("httpx._main", "OpenSSL")


def main() -> None:
    # Names and answers are printed, and a pipe on Windows may not have their characters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = _parser().parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "playground.site.settings"
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    _refuse_unused_modules()
    try:
        with_stack_room(lambda: arguments.action(arguments))
    except ImproperlyConfigured as error:
        sys.exit(str(error))


def _refuse_unused_modules() -> None:
    """Make their imports fail, which saves a tenth of the time and memory of starting."""
    for name in UNUSED_MODULES:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="glm-playground", description=_("Serve the GLM playground."))
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    host_help = _("the address to listen on (default: %(default)s)") % {"default": listening.Address().host}
    port_help = _("the port to listen on (default: %(default)s)") % {"default": listening.Address().port}
    parser.add_argument("--host", help=host_help)
    parser.add_argument("--port", type=_port, help=port_help)
    parser.set_defaults(action=_serve)
    commands = parser.add_subparsers(title=_("other commands"), metavar="COMMAND")

    demo = commands.add_parser("demo", help=_("serve the scripted Demo provider on a loopback port"))
    demo.add_argument("--port", type=_port, default=8765, help=_("the port to listen on (default: %(default)s)"))
    demo.set_defaults(action=_demo)

    link = commands.add_parser("sign-in-link", help=_("print a one-time link, for someone who cannot sign in"))
    link.add_argument("username", nargs="?", help=_("whose link it is (default: the owner’s)"))
    # These have no defaults of their own, which would replace what was given before the subcommand.
    link.add_argument("--host", default=argparse.SUPPRESS, help=_("the address that the server listens on"))
    link.add_argument("--port", type=_port, default=argparse.SUPPRESS, help=_("the port that the server listens on"))
    link.set_defaults(action=_sign_in_link)

    backup = commands.add_parser("backup", help=_("copy all data to one file; the server may keep running"))
    backup.add_argument("--force", action="store_true", help=_("replace the file if it exists"))
    backup.add_argument("file", metavar="FILE", type=_path)
    backup.set_defaults(action=_back_up)

    restore = commands.add_parser("restore", help=_("restore the data folder from a backup; stop the server first"))
    restore.add_argument("--force", action="store_true", help=_("replace the data that is there"))
    restore.add_argument("file", metavar="FILE", type=_path)
    restore.set_defaults(action=_restore)

    check = commands.add_parser("check", help=_("test what a provider really does, with a few small requests"))
    check.add_argument("provider", metavar="PROVIDER", help=_("a provider’s id, such as zai or demo"))
    check.add_argument("--model", default="", help=_("the model to test (default: the provider’s first)"))
    check.add_argument("--yes", action="store_true", help=_("agree to the stated cost without being asked"))
    check.set_defaults(action=_check)

    _add_prompts_actions(commands.add_parser("prompts", help=_("move prompts to and from a folder of files")))
    _add_eval_arguments(commands.add_parser("eval", help=_("run a suite of tests from its file")))
    _add_token_actions(commands.add_parser("token", help=_("create, list or revoke API tokens")))
    return parser


def _add_prompts_actions(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_prompts)
    actions = parser.add_subparsers(dest="prompts_action", metavar="ACTION", required=True)
    exporting = actions.add_parser("export", help=_("write each prompt and its history as YAML files"))
    importing = actions.add_parser("import", help=_("add what is new in the files, as new versions"))
    for action in (exporting, importing):
        action.add_argument("folder", metavar="DIR", type=_path)
        action.add_argument("username", nargs="?", help=_("whose prompts they are (default: the owner’s)"))


def _add_eval_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_evaluate)
    parser.epilog = _(
        "Exit status: 0 passed; 1 a variant did not pass; 2 the suite or the arguments are wrong, and nothing was "
        "sent; 3 it could not finish."
    )
    parser.add_argument("suite", metavar="SUITE", type=_path, help=_("the suite’s YAML file"))
    parser.add_argument("--cap", metavar="USD", help=_("the spending limit in US dollars (default: 5)"))
    rate_help = _("the pass rate that each variant must reach, from 0 to 1 (default: 1)")
    parser.add_argument("--min-pass", metavar="RATE", default="1", help=rate_help)
    baseline_help = _("fail if a variant is significantly worse than in this earlier --output")
    parser.add_argument("--baseline", metavar="FILE", type=_path, help=baseline_help)
    parser.add_argument("--output", metavar="FILE", type=_path, help=_("write the results as JSON"))
    parser.add_argument("--junit", metavar="FILE", type=_path, help=_("write the results as JUnit XML"))


def _add_token_actions(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_token)
    actions = parser.add_subparsers(dest="token_action", metavar="ACTION", required=True)

    create = actions.add_parser("create", help=_("create an API token, and print only the token"))
    create.add_argument("--name", required=True, help=_("the name of the program that will use it"))
    use_help = _("give only this permission; repeat it to give several (default: all)")
    create.add_argument("--use", dest="uses", action="append", choices=("proxy", "prompts"), help=use_help)
    create.add_argument("--budget", metavar="USD", help=_("the token’s monthly budget in US dollars"))
    create.add_argument(
        "--no-text",
        action="store_true",
        help=_("record only token counts, times and costs, without the text of requests and replies"),
    )

    listing = actions.add_parser("list", help=_("list the tokens that still work"))

    revoke = actions.add_parser("revoke", help=_("make a token stop working"))
    revoke.add_argument("--id", type=int, required=True, help=_("the id that “token list” shows"))

    for action in (create, listing, revoke):
        action.add_argument("username", nargs="?", help=_("whose token it is (default: the owner’s)"))


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(_("use a number from 0 to 65535"))
    return int(text)


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _host_to_open(listening_host: str) -> str:
    """Return the host for a URL that reaches a server which listens on this address."""
    if listening_host in EVERY_INTERFACE:
        return "127.0.0.1"
    return host_in_url(listening_host)


def _print_link(address: listening.Address, path: str) -> None:
    from django.conf import settings

    origin = settings.PUBLIC_URL or f"http://{_host_to_open(address.host)}:{address.port}"
    # Not translated: scripts read this line.
    print(f"Open {origin}{path}", flush=True)


def _set_up_and_migrate() -> None:
    import django

    from .startup import prepare

    django.setup()
    prepare()


def _serve(arguments: argparse.Namespace) -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS_AT_START)
    _set_up_and_migrate()
    from django.conf import settings

    from playground.accounts.links import opening_path
    from playground.site.runtime import build_runtime
    from playground.site.server.serving import serve

    from .backup import prevent_restores

    address = listening.Address().with_given(arguments.host, arguments.port)
    interface = address.host
    if interface == "localhost":
        interface = "127.0.0.1"
    settings.ALLOWED_HOSTS.append(_host_to_open(address.host))

    def announce(port: int) -> None:
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        bound = listening.Address(address.host, port)
        listening.remember(bound)
        _print_link(bound, opening_path())

    with prevent_restores():
        serve(build_runtime(), interface, address.port, announce)


def _sign_in_link(arguments: argparse.Namespace) -> None:
    _set_up_and_migrate()
    from playground.accounts.links import recovery_path

    address = listening.last_address().with_given(arguments.host, arguments.port)
    _print_link(address, recovery_path(arguments.username))


def _back_up(arguments: argparse.Namespace) -> None:
    """Nothing is migrated, so that a backup made before an upgrade holds the data as it was."""
    import django

    from .backup import back_up

    django.setup()
    print(back_up(arguments.file, arguments.force))


def _restore(arguments: argparse.Namespace) -> None:
    import django

    from .backup import restore

    django.setup()
    print(restore(arguments.file, arguments.force))


def _set_up_or_exit_with_2() -> None:
    """This is for the commands whose status 1 means that a test failed."""
    try:
        _set_up_and_migrate()
    except ImproperlyConfigured as error:
        print(error, file=sys.stderr)
        sys.exit(2)


def _evaluate(arguments: argparse.Namespace) -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS_IN_EVAL)
    _set_up_or_exit_with_2()
    from .evaluate import ExitStatus, evaluate
    from .quick_exit import exit_quickly

    exit_quickly()
    try:
        sys.exit(evaluate(arguments))
    except Exception:
        # Python's own status of 1 would read as a variant that failed.
        traceback.print_exc()
        sys.exit(ExitStatus.UNFINISHED)


def _check(arguments: argparse.Namespace) -> None:
    _set_up_or_exit_with_2()
    from .check import check_provider

    sys.exit(check_provider(arguments.provider, arguments.model, arguments.yes))


def _prompts(arguments: argparse.Namespace) -> None:
    _set_up_and_migrate()
    from . import prompts

    prompts.run(arguments)


def _token(arguments: argparse.Namespace) -> None:
    _set_up_and_migrate()
    from . import tokens

    tokens.run(arguments)


def _demo(arguments: argparse.Namespace) -> None:
    from playground.demo.server import run

    run(arguments.port)
