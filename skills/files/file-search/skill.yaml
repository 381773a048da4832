name: file-search
version: 1.0.0
description: Find files in a folder and its subfolders by name, by the text that they contain, by size or by how recently they changed.
tags: [file, search, find, locate, folder]
examples:
  - Find all the spreadsheets under Documents
  - Which of my notes mention the lease?
  - 找一下文件名里带“合同”的文件
not_for:
  - Searching the web
  - Details of a file whose path is known
permissions: [files:read]
idempotent: true
