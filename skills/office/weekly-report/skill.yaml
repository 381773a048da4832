name: weekly-report
version: 1.0.0
description: 生成工作周报：把本周完成的工作、遇到的问题、下周计划和数据表格排成一份 Markdown 报告。
tags: [周报, 工作总结, 汇报, weekly report, status update]
examples:
  - 帮我写一份本周的周报
  - 把这些工作记录整理成给领导的每周汇报
  - Write my weekly status report from these notes
not_for:
  - 会议纪要
  - 缺陷报告
timeout: 5
pure: true
idempotent: true
