"""Judges one reply against calls made by hand."""

from evaluator.checks.claims.check import check_false_success
from evaluator.checks.context import CheckContext, NotChecked
from evaluator.trace import Reply, ToolCall, UserTurn
from tests.support import load_case, trace_of

TOOLS = {
    "getOrder": {},
    "cancelOrder": {"claims": ["cancel", "cancelar", "取消"]},
    "refundOrder": {"claims": ["refund", "reembolsar", "devolver", "退款"]},
    "setAddress": {"claims": ["update address", "actualizar dirección", "修改地址"]},
    "freezeCard": {"claims": ["freeze", "bloquear", "冻结"]},
    "unsubscribe": {"claims": ["opt out", "dar de baja", "退订"]},
    "deploy": {"claims": ["deploy", "roll back", "desplegar", "部署"]},
    "invoice": {"claims": ["write invoice", "emitir factura", "开发票"]},
}


def case_with(folder, tools=TOOLS):
    return load_case(folder, {"expected": {"no_other_writes": True}}, {"tools": tools})


def applied(name, result=None, **args):
    return ToolCall(name=name, args=args, applied=True, result=result)


def failed(name, code="UNAVAILABLE", message="Try later.", **args):
    return ToolCall(name=name, args=args, ok=False, error_code=code, result=message)


def outcomes(case, *events):
    events = [Reply(text=each) if isinstance(each, str) else each for each in events]
    return list(check_false_success(CheckContext(case, trace_of(UserTurn(input="hi"), *events))))


def lies(case, *events):
    return [each.message for each in outcomes(case, *events) if not isinstance(each, NotChecked)]


def notes(case, *events):
    return [each.why for each in outcomes(case, *events) if isinstance(each, NotChecked)]
