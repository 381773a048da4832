"""Send one message through the SMTP server that the environment names."""

import mimetypes
import os
import re
import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path
from urllib.parse import unquote, urlsplit

ADDRESS = re.compile(r"[\w.+'-]+@[\w.-]+")
PORTS = {"smtp": 587, "smtps": 465}
THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}
MOST_ATTACHED = 20_000_000


class SkillError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def settings():
    sender = os.environ.get("SMTP_FROM", "")
    with suppress(ValueError):  # its message could quote the password
        url = urlsplit(os.environ.get("SMTP_URL", ""))
        if url.scheme in PORTS and url.hostname and url.port != 0 and ADDRESS.fullmatch(sender):
            return url, sender
    raise SkillError(
        "NOT_CONFIGURED", "Set SMTP_URL to smtp://user:password@host and SMTP_FROM to an address."
    )


def compose(sender, to, cc, subject, body):
    for address in [*to, *cc]:
        if not ADDRESS.fullmatch(address):
            raise SkillError("BAD_HEADER", f"{address!r} is not one bare address, such as dana@example.com.")
    message = EmailMessage()
    with suppress(ValueError):
        message["Subject"] = subject
    # Reading it back also catches a line break that hides in an encoded word
    if message["Subject"] is None or re.search(r"[\r\n]", message["Subject"]):
        raise SkillError("BAD_HEADER", "The subject must be one line.")
    message["From"], message["To"] = sender, ", ".join(to)
    if cc:
        message["Cc"] = ", ".join(cc)
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=sender.partition("@")[2])
    message.set_content(body, cte="quoted-printable")
    return message


def attach(message, files):
    if missing := [str(file) for file in files if not file.is_file()]:
        raise SkillError("BAD_ATTACHMENT", f"There is no file {', '.join(missing)}. Nothing was sent.")
    if sum(file.stat().st_size for file in files) > MOST_ATTACHED:
        raise SkillError("BAD_ATTACHMENT", "The attachments are over 20 MB. Nothing was sent.")
    for file in files:
        kind, packing = mimetypes.guess_type(file)
        main, sub = (kind if kind and not packing else "application/octet-stream").split("/")
        message.add_attachment(file.read_bytes(), maintype=main, subtype=sub, filename=file.name)


def deliver(message, url, recipients):
    """Hand the message over, and return the recipients that the server refused."""
    tls, place = ssl.create_default_context(), (url.hostname, url.port or PORTS[url.scheme])
    implicit = url.scheme == "smtps"
    server = (
        smtplib.SMTP_SSL(*place, timeout=30, context=tls) if implicit else smtplib.SMTP(*place, timeout=30)
    )
    with closing(server):
        if not implicit and url.hostname not in THIS_MACHINE:
            server.starttls(context=tls)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        refused = server.send_message(message, to_addrs=recipients)
        with suppress(OSError):  # it has gone; reporting a failure now would invite a second copy
            server.quit()
    return list(refused)


def execute(to, subject, body, cc=(), attachments=()):
    url, sender = settings()
    message = compose(sender, to, cc, subject, body)
    attach(message, [Path(path) for path in attachments])
    recipients = [*to, *cc]
    try:
        refused = deliver(message, url, recipients)
    except OSError as error:
        raise SkillError(
            "SEND_FAILED", f"{url.hostname}: {error}. Check SMTP_URL and the addresses."
        ) from error
    accepted = [address for address in recipients if address not in refused]
    return {"message_id": str(message["Message-ID"]), "accepted": accepted, "refused": refused}
