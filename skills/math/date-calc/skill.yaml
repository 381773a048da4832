name: date-calc
version: 1.0.0
description: 日期计算：两个日期相差多少天、多少个工作日，某天往后或往前推若干天是几号、星期几。
tags: [日期, 天数, 倒计时, 星期, date, days]
examples:
  - 从今天到 10 月 1 日还有多少天
  - 45 天以后是几号
  - How many days are there between 3 March and 19 June?
not_for:
  - 时区换算和农历
  - 安排日程或设置提醒
timeout: 5
idempotent: true
