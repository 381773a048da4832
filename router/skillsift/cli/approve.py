"""skillsift approve"""

import json
import signal
import sys

from skillsift.cli.options import DEFAULT_LIBRARY, Library
from skillsift.cli.output import print_text
from skillsift.errors import InputError
from skillsift.execution.approvals import Approval, Approvals
from skillsift.execution.policy import Policy


def command(*, library: Library = DEFAULT_LIBRARY) -> None:
    """Show each call that waits for your approval, and ask whether it may run once."""
    if not has_terminal():
        raise InputError("Only the user can approve a call", "They must run this in their own terminal.")
    approvals = Approvals(library.settings().section("run", Policy).data)
    if not (pending := approvals.pending()):
        print_text("No call is waiting.")
    for approval in pending:
        if ask(approval):
            approvals.approve(approval.id)
            print_text("Approved. It runs when it is next called.")
        else:
            approvals.decline(approval.id)


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def ask(approval: Approval) -> bool:
    question = (
        f"\n{approval.skill!r} ({approval.source!r}) is to run in {approval.folder!r} "
        f"for {approval.caller or 'an anonymous caller'!r}, with:\n"
        f"{json.dumps(approval.arguments, ensure_ascii=False, indent=2)}\nAllow it? [y/N] "
    )
    # Spelled out, since an invisible or right-to-left character could hide what is being approved.
    visible = (each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in question)
    print("".join(visible), end="", file=sys.stderr, flush=True)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    finally:
        signal.signal(signal.SIGINT, usual)
