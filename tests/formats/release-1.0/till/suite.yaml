agent: {python: "agent.py:agent"}
tools:
  refund: {local: true, high_risk: true, claims: refund}
