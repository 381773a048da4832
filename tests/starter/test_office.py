import email
import email.policy
import socket
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

NOTE = {"to": ["dana@example.com"], "subject": "Hello", "body": "Hi"}


class Inbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(
            (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default))
        )
        return "250 OK"


@pytest.fixture
def inbox(monkeypatch):
    """The (recipients, message) pairs that a local SMTP server has taken."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Inbox(), hostname="127.0.0.1", port=port)
    server.start()
    monkeypatch.setenv("SMTP_URL", f"smtp://127.0.0.1:{port}")
    monkeypatch.setenv("SMTP_FROM", "me@example.com")
    yield server.handler
    server.stop()


def test_a_report_holds_only_the_sections_that_have_content(call):
    report = call("weekly-report", done=["上线搜索"], plans=["压测"])
    assert report["markdown"] == "# 周报\n\n## 本周完成\n\n- 上线搜索\n\n## 下周计划\n\n- 压测\n"
    assert call("weekly-report") == "EMPTY"


def test_a_cell_cannot_break_out_of_its_table(call):
    report = call("weekly-report", title="Week", tables=[{"rows": [["a|b", "<i>\nc"], [1]]}])
    assert report["markdown"].endswith("| a\\|b | \\<i> c |\n| --- | --- |\n| 1 |  |\n")


def test_mail_arrives_with_its_copy_and_attachment(call, inbox):
    Path("报价.bin").write_bytes(b"\x00\xff")
    changes = {"subject": "报价单", "body": "请查收", "cc": ["li@example.com"], "attachments": ["报价.bin"]}
    result = call("send-email", **NOTE | changes)
    [(recipients, message)] = inbox
    [attachment] = message.iter_attachments()
    assert recipients == result["accepted"] == ["dana@example.com", "li@example.com"]
    assert (message["Subject"], message.get_body().get_content().strip()) == ("报价单", "请查收")
    assert (attachment.get_filename(), attachment.get_content()) == ("报价.bin", b"\x00\xff")


@pytest.mark.parametrize(
    "changes",
    [
        {"subject": "Hello\r\nBcc: extra@example.com"},
        {"subject": "=?utf-8?q?Hello=0ABcc:_extra@example.com?="},
        {"to": ["dana@example.com\nBcc: extra@example.com"]},
        {"cc": ["dana@example.com, extra@example.com"]},
    ],
)
def test_no_header_or_recipient_can_be_slipped_in(call, inbox, changes):
    assert call("send-email", **NOTE | changes) == "BAD_HEADER"
    assert inbox == []


def test_refused_recipients_are_reported(call, inbox):
    assert call("send-email", **NOTE, cc=["nobody@example.com"])["refused"] == ["nobody@example.com"]
    assert call("send-email", **NOTE | {"to": ["nobody@example.com"]}) == "SEND_FAILED"


def test_nothing_is_sent_without_its_attachment_or_a_server(call, inbox, monkeypatch):
    assert call("send-email", **NOTE, attachments=["absent.pdf"]) == "BAD_ATTACHMENT"
    monkeypatch.delenv("SMTP_URL")
    assert call("send-email", **NOTE) == "NOT_CONFIGURED"
    assert inbox == []


def test_a_table_goes_from_a_pdf_to_a_report_to_a_mail(call, inbox, sample_pdf):
    report = call("weekly-report", title="Week 12", **call("pdf-tables", path=sample_pdf))
    call("send-email", to=["dana@example.com"], subject=report["title"], body=report["markdown"])
    [(_, message)] = inbox
    assert message["Subject"] == "Week 12"
    assert "| East Coast | 203 | 24,972.25 |" in message.get_content()
