# Model-labelled. Positive means this skill; negative means not this skill.
- {request: "what do 37 boxes at 14.25 each come to", kind: positive}
- {request: "九百八除以七是多少", kind: positive}
- {request: "which graphing calculator should I buy", kind: negative}
