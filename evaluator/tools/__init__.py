"""The mock tools: state, rules and faults, and one module for each way to reach them."""
