# Model-labelled. Positive means this skill; negative means not this skill.
- {request: "签证网站说照片不能超过 240K", kind: positive}
- {request: "this jpeg weighs 11 MB, slim it down", kind: positive}
- {request: "把日志目录打成 tar.gz", kind: negative}
