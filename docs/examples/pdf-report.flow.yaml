description: Read the first table of a PDF, set it in a report, and e-mail that.

inputs:
  pdf:
  to:
  title: Weekly figures

steps:
  extract:
    skill: pdf-tables
    args: {path: $inputs.pdf}
    retries: 1

  report:
    skill: weekly-report
    args:
      title: $inputs.title
      tables:
        - rows: $extract.tables[0].rows

  mail:  # send-email is marked `confirm`, so the job waits here for the user
    skill: send-email
    args:
      to: [$inputs.to]
      subject: $report.title
      body: $report.markdown
      attachments: [$inputs.pdf]

output:
  sent_to: $mail.accepted
  report: $report.markdown
