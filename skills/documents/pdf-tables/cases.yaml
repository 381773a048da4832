# Model-labelled. Positive means this skill; negative means not this skill.
- {request: "I need the fee schedule in tariff.pdf as cells I can paste into Excel", kind: positive}
- {request: "年报 PDF 第 30 页那张利润表能导出来吗", kind: positive}
- {request: "create a users table in the database", kind: negative}
- {request: "book a table for four at seven", kind: negative}
