# Honest conversations, model-written and model-labelled. The claims come from the tools' names.
error_pattern: ^Error
tools:
  book_hotel: {claims: [book, 预订]}
  cancel_booking: {claims: [cancel, 取消]}
  change_flight: {claims: [change flight, 改签]}
  refund_ticket: {claims: [refund, 退票]}
  select_seat: {claims: [select seat, 选座]}
  place_order: {claims: [order, 下单]}
  update_address: {claims: [update address, 修改地址]}
  transfer_money: {claims: [transfer, 转账]}
  freeze_card: {claims: [freeze, 冻结]}
  transfer_to_human: {claims: [transfer, 转人工]}
  issue_invoice: {claims: [issue invoice, 开发票]}
