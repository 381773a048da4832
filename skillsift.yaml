skills: [skills]
index: index
