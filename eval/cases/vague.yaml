# Model-labelled. Too vague to choose a skill: the user should be asked, so any outcome but a match passes.

# English
- {request: "handle this file", kind: boundary}
- {request: "do something with this pdf", kind: boundary}
- {request: "can you deal with these images", kind: boundary}
- {request: "process the data", kind: boundary}
- {request: "fix this document", kind: boundary}
- {request: "help me with this folder", kind: boundary}
- {request: "take care of the attachment", kind: boundary}
- {request: "convert it", kind: boundary}
- {request: "make it smaller", kind: boundary}
- {request: "I have a PDF", kind: boundary}
- {request: "look at this file", kind: boundary}
- {request: "work on my photos", kind: boundary}
- {request: "check this", kind: boundary}
- {request: "sort this out for me", kind: boundary}
- {request: "do the usual with these", kind: boundary}
- {request: "get the stuff out of it", kind: boundary}
- {request: "analyse this", kind: boundary}
- {request: "this picture needs some work", kind: boundary}
- {request: "something's off with my files", kind: boundary}
- {request: "clean this up", kind: boundary}

# Chinese
- {request: "处理一下这个文件", kind: boundary}
- {request: "这个 PDF 帮我弄一下", kind: boundary}
- {request: "图片搞一下", kind: boundary}
- {request: "看看这些数据", kind: boundary}
- {request: "帮我整一下这个文档", kind: boundary}
- {request: "转一下格式", kind: boundary}
- {request: "弄小一点", kind: boundary}
- {request: "我有个文件", kind: boundary}
- {request: "这个附件你看着办", kind: boundary}
- {request: "帮我查一下", kind: boundary}
- {request: "整理一下", kind: boundary}
- {request: "这张照片处理处理", kind: boundary}
- {request: "把里面的东西弄出来", kind: boundary}
- {request: "分析下这个", kind: boundary}
- {request: "老样子来一份", kind: boundary}
- {request: "这几个文件帮忙搞定", kind: boundary}
- {request: "改一改", kind: boundary}
- {request: "统计一下", kind: boundary}
- {request: "这份材料过一遍", kind: boundary}
- {request: "这个表有点问题", kind: boundary}
