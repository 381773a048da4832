name: organize-folder
version: 1.0.0
description: 整理杂乱的文件夹：把文件按类型或修改月份归类到子文件夹里。只移动文件，从不覆盖或删除。
tags: [整理, 文件夹, 归类, 下载目录, organize, folder]
examples:
  - 帮我整理一下下载文件夹
  - 把桌面上的文件按类型分好类
  - Sort the files in this folder into subfolders by month
not_for:
  - 删除文件或清理磁盘空间
  - 重构代码目录
permissions: [files:read, files:write]
