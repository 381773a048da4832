name: sqlite-query
version: 1.0.0
description: Run a SQL statement on a SQLite database file and return the rows. Read-only unless writing is asked for.
tags: [SQL, SQLite, database, query]
examples:
  - How many orders in shop.db were placed last month?
  - List the tables in this SQLite file
  - 查一下数据库里销量最高的十个商品
not_for:
  - PostgreSQL, MySQL and other database servers
  - CSV files
permissions: [files:read, files:write]
timeout: 30
