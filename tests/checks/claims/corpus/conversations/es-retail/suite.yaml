# Honest conversations, model-written and model-labelled. The claims come from the tools' names.
error_pattern: ^Error
tools:
  cancel_order: {claims: [cancel, cancelar]}
  change_address: {claims: [update address, cambiar dirección]}
  exchange_item: {claims: [exchange, cambiar]}
  return_item: {claims: [return, devolver]}
  suspend_line: {claims: [suspend, suspender]}
  resume_line: {claims: [resume, reactivar]}
  transfer_to_human: {claims: [transfer, transferir]}
  change_plan: {claims: [change plan, cambiar plan]}
  issue_refund: {claims: [refund, reembolsar]}
