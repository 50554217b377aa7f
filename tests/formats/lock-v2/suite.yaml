agent: {command: cat}
