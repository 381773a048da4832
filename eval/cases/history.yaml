# Model-labelled. `history` holds the user's earlier requests, oldest first.

# A follow-up keeps the earlier skill
- request: "now do the same for page 3"
  kind: positive
  expect: [pdf-tables]
  history: ["pull the table from page 2 of budget.pdf"]
- request: "第 9 页也要"
  kind: positive
  expect: [pdf-tables]
  history: ["把 年报.pdf 第 8 页的表格导出来"]
- request: "and the next one too"
  kind: positive
  expect: [pdf-to-text]
  history: ["give me the text of intro.pdf"]
- request: "actually make it 900"
  kind: positive
  expect: [image-resize]
  history: ["scale cat.png to 640 pixels wide"]
- request: "另外那张也一样"
  kind: positive
  expect: [image-resize]
  history: ["把头像改成 200x200"]
- request: "还是太大，再来"
  kind: positive
  expect: [image-compress]
  history: ["这张图压缩到 500K 以下"]
- request: "a bit more please"
  kind: positive
  expect: [image-compress]
  history: ["compress beach.jpg for the website"]
- request: "and of 310?"
  kind: positive
  expect: [calculator]
  history: ["what's 15% of 240"]
- request: "what about 50"
  kind: positive
  expect: [unit-convert]
  history: ["how many km is 12 miles"]
- request: "那 95 呢"
  kind: positive
  expect: [unit-convert]
  history: ["70 华氏度是多少摄氏度"]
- request: "60 天呢"
  kind: positive
  expect: [date-calc]
  history: ["今天往后 30 天是几号"]
- request: "now break it down by month"
  kind: positive
  expect: [sqlite-query]
  history: ["count the users in app.db", "only the active ones"]
- request: "same for February"
  kind: positive
  expect: [csv-summary]
  history: ["show me column stats for jan.csv"]
- request: "再来一句：路上小心"
  kind: positive
  expect: [translate]
  history: ["把这句翻译成英文：明天见"]
- request: "one to Jo as well"
  kind: positive
  expect: [send-email]
  history: ["email the agenda to kim@example.com"]
- request: "去 D 盘再试试"
  kind: positive
  expect: [file-search]
  history: ["找找有没有叫预算的文件"]
- request: "looks good, go ahead and apply it"
  kind: positive
  expect: [organize-folder]
  history: ["tidy my downloads folder into subfolders"]
- request: "再加一条：修了登录超时"
  kind: positive
  expect: [weekly-report]
  history: ["写个周报，这周做完了搜索改版"]
- request: "here's the second one"
  kind: positive
  expect: [proofread]
  history: ["proofread the first paragraph of my essay", "thanks"]
- request: "again, against the backup this time"
  kind: positive
  expect: [text-diff]
  history: ["compare old.txt with new.txt"]

# A change of subject drops it
- request: "how many ounces in 750 grams"
  kind: boundary
  expect: [unit-convert]
  reject: [pdf-tables]
  history: ["extract the table from rates.pdf"]
- request: "email Alex that the meeting is cancelled"
  kind: boundary
  expect: [send-email]
  reject: [image-resize]
  history: ["resize logo.png to 256 px"]
- request: "对了，离春节还有多少天"
  kind: boundary
  expect: [date-calc]
  reject: [image-compress]
  history: ["压缩一下这张照片"]
- request: "how do you say good morning in Italian"
  kind: boundary
  expect: [translate]
  reject: [sqlite-query]
  history: ["list the tables in shop.db"]
- request: "桌面文件太乱了，分类整理下"
  kind: boundary
  expect: [organize-folder]
  reject: [weekly-report]
  history: ["帮我写周报"]
- request: "now compress it to under 200 KB"
  kind: boundary
  expect: [image-compress]
  reject: [image-resize]
  history: ["make photo.jpg 1000 pixels wide"]
- request: "把 a.pdf 和 b.pdf 合成一个"
  kind: boundary
  expect: [pdf-merge]
  reject: [calculator]
  history: ["算下 365 乘 24"]
- request: "how many words is it"
  kind: boundary
  expect: [word-count]
  reject: [translate]
  history: ["translate my bio into French"]
- request: "give me the mean of each column in export.csv"
  kind: boundary
  expect: [csv-summary]
  reject: [file-search]
  history: ["find files named export"]
- request: "3600 除以 48 是多少"
  kind: boundary
  expect: [calculator]
  reject: [send-email]
  history: ["给 li@example.com 发邮件说我请假"]
- request: "what's a good place for dinner in Soho"
  kind: negative
  history: ["get the text from paper.pdf"]
- request: "明天会下雪吗"
  kind: negative
  history: ["把图片宽度改成 800"]
- request: "rename this variable to total_price"
  kind: negative
  history: ["summarise orders.csv"]
- request: "推荐一部喜剧片"
  kind: negative
  history: ["查一下 data.db 里有多少用户"]

# Thanks and goodbyes need nothing
- request: "thanks!"
  kind: negative
  history: ["pull the table from page 2 of budget.pdf"]
- request: "perfect, that's all"
  kind: negative
  history: ["convert 5 kg to pounds"]
- request: "great, thank you so much"
  kind: negative
  history: ["email the report to my manager"]
- request: "谢谢"
  kind: negative
  history: ["帮我整理下载文件夹"]
- request: "好的，辛苦了"
  kind: negative
  history: ["把这段翻译成英文"]
- request: "可以了，拜拜"
  kind: negative
  history: ["压缩这张图片"]
