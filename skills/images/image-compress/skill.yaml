name: image-compress
version: 1.0.0
description: 压缩图片，减小文件体积而不改变宽高。可以指定画质，或者压到多少 KB 以内，输出 JPEG 或 WebP。
tags: [图片, 照片, 压缩, 体积, compress, image]
examples:
  - 这张照片太大了，帮我压缩一下
  - 把图片压到 200KB 以内
  - Reduce the file size of this photo
not_for:
  - 修改像素尺寸或裁剪
  - 视频和 zip 打包
permissions: [files:read, files:write]
