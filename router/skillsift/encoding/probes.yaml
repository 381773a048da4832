# Fixed texts that every model is measured on, once. After a change, raise _CONVERSION in models.py.

# A request, and a skill that serves it.
pairs:
  will I need an umbrella in Oslo tomorrow?: "forecast: Gives the weather for a city and a date."
  my pods keep restarting after the last deploy: "cluster doctor: Diagnoses failing Kubernetes workloads."
  how much is 40 euros in yen: "exchange: Converts an amount between currencies at today's rate."
  Find me a table for four on Friday night: "reservations: Books restaurants by cuisine, time and party."
  put subtitles on this clip: "captions: Transcribes a video and adds timed text to it."
  is this NDA safe to sign?: "contract review: Flags risky clauses in legal agreements."
  align these reads to the human genome: "sequence mapper: Maps FASTQ files to a reference with BWA."
  I want to get fit for a half marathon: "training plan: Builds a running schedule for a race."
  where has my parcel got to: "tracking: Looks up the delivery status of a shipment."
  Play something calm while I work: "music: Finds songs and playlists by mood or artist."
  what can I cook with eggs and leeks: "recipes: Suggests dishes from the ingredients at hand."
  customers say that the login page is slow: "web profiler: Measures and improves page load time."

# What people say to an agent when no skill is called for.
small_talk: [
  thanks, "thank you, that worked", ok, yes please, "no, stop", go on, "sounds good, do it", hello there,
  good morning, never mind, "sorry, my mistake", wait a second, try again, "are you sure?", goodbye,
  "what do you think?", how are you doing, tell me something funny, what do you mean by that, keep it shorter,
  call this function something clearer, "why is this not working?", undo your last change, explain this line,
  what does this code do, add a comment here, move that into its own method, fix the typo, run it again,
  remove the unused import, make this a constant, what went wrong just now, change the return type,
  the test is still failing, add a null check, use a loop instead, show me what you changed, simplify this,
  谢谢, 好的, 可以，继续, 不用了, 你好, 等一下, 再试一次, 你确定吗, 辛苦了, 什么意思, 没问题, 再见,
  你觉得呢, 给这个函数换个名字, 为什么报错了, 撤销刚才的修改, 解释一下这段代码, 加一行注释, 还是不行,
  把没用的代码删掉, 说简单一点, 陪我聊聊天
]

# Text that tokenizers and quantised models get wrong, if they get anything wrong.
awkward:
  - "C++ & C#: naïve café ＰＤＦ  v2.10 (x_y/z) 😀"
  - 把两个 PDF 合并，然后傳給小王。
  - 把《年报》里的表格导出成 CSV, 再发给 Li。
  - >-
    Summarise the quarterly figures for each region, and list what changed since last year. Then draw up a
    table of the ten largest customers, with their orders, refunds and open tickets, and mark each one whose
    spending has fallen for two quarters running. Write a short note for the sales team about what may lie
    behind each fall, and suggest whom they should call first, and what they might offer.
