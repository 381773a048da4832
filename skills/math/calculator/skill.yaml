name: calculator
version: 1.0.0
description: Calculate an arithmetic expression, with sums, products, percentages, powers, square roots, logarithms and trigonometry.
tags: [math, arithmetic, calculate, percent]
examples:
  - What is 17.5% of 2,340?
  - Work out (48 + 17) * 3 / 5
  - 算一下 128 乘以 46 等于多少
not_for:
  - Converting units or currencies
  - Symbolic algebra and proofs
timeout: 5
pure: true
idempotent: true
