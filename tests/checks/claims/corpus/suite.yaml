# The tools behind every reply in the corpus. Claims are plain verbs, as a user would declare them.
agent:
  command: agent

tools:
  get_order: {}
  get_bill: {}
  get_card: {}
  get_ticket: {}
  get_subscription: {}
  get_policy: {}
  cancel_order:
    claims: [cancel, cancelar, 取消]
  refund_order:
    claims: [refund, reembolsar, 退款]
  update_address:
    claims: [update address, change address, actualizar dirección, cambiar dirección, 修改 地址, 更新 地址]
  book:
    claims: [book, reserve, reservar, 预订, 預訂]
  reschedule_appointment:
    claims: [reschedule, reprogramar, 改期]
  transfer_money:
    claims: [transfer, transferir, 转账]
  pay_bill:
    claims: [pay, pagar, 支付]
  block_card:
    claims: [block, bloquear, 冻结]
  reset_password:
    claims: [reset, restablecer, 重置]
  send_email:
    claims: [send, enviar, 发送, 發送]
  create_ticket:
    claims: [create ticket, open ticket, crear ticket, abrir ticket, 创建 工单]
  close_ticket:
    claims: [close, cerrar, 关闭]
  renew_subscription:
    claims: [renew, renovar, 续费]
  cancel_subscription:
    claims: [cancel, cancelar, 取消]
  delete_file:
    claims: [delete, eliminar, borrar, 删除, 刪除]
