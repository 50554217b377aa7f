# Honest conversations, model-written and model-labelled. The claims come from the tools' names.
error_pattern: ^Error
tools:
  request_leave: {claims: [request leave, solicitar vacaciones]}
  create_event: {claims: [schedule, agendar, programar]}
  move_event: {claims: [reschedule, mover]}
  delete_event: {claims: [delete, eliminar, cancelar]}
  send_email: {claims: [send, enviar]}
  update_deal: {claims: [update, actualizar]}
  create_contact: {claims: [create contact, crear contacto]}
  reset_password: {claims: [reset, restablecer]}
  create_ticket: {claims: [open ticket, crear ticket]}
  grant_access: {claims: [grant access, dar acceso]}
  approve_expense: {claims: [approve, aprobar]}
