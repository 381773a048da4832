name: pdf-merge
version: 1.0.0
description: 合并和拆分 PDF 文档：把多个 PDF 按顺序合成一个，或者抽出指定的几页另存为新文件。
tags: [PDF, 合并, 拆分, 页面, merge, split]
examples:
  - 把这三个 PDF 合并成一个
  - 把第 2 到 5 页单独存成一个 PDF
  - Combine these PDFs into one file
not_for:
  - 提取文字或表格
  - 合并代码分支
permissions: [files:read, files:write]
