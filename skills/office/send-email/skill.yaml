name: send-email
version: 1.0.0
description: Send an e-mail, with attachments if wanted, to one or more recipients through the user's SMTP server.
tags: [email, mail, send, attachment, SMTP]
examples:
  - Email the invoice to dana@example.com
  - Send the team a mail saying that the demo has moved to Friday
  - 给客户发一封邮件，附上报价单
not_for:
  - Reading or searching an inbox
  - Text messages and chat
permissions: [files:read, network]
env: [SMTP_URL, SMTP_FROM]
confirm: true
