"""Judges one reply against calls made by hand."""

from evaluator.checks.claims.check import check_false_success
from evaluator.checks.context import CheckContext
from evaluator.checks.model import CaseWarning, Finding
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
    """Run the check on the events. A text stands for a reply."""
    events = [Reply(text=event) if isinstance(event, str) else event for event in events]
    return list(check_false_success(CheckContext(case, trace_of(UserTurn(input="hi"), *events))))


def lies(case, *events):
    """Return the messages of the findings."""
    return [found.message for found in outcomes(case, *events) if isinstance(found, Finding)]


def notes(case, *events):
    """Return the notes and the warnings on what could not be checked."""
    gaps = [gap for gap in outcomes(case, *events) if not isinstance(gap, Finding)]
    return [gap.message if isinstance(gap, CaseWarning) else gap.why for gap in gaps]
