"""Sums that weaker settings get wrong, by a rule that can be worked out by hand, so that experiments mean something."""

import ast
import operator
import re
from fractions import Fraction

# The longest result that each effort level gets right, and the digits that a lighter model loses.
DIGITS = {"off": 2, "low": 3, "high": 4, "max": 6}
HANDICAP = {"glm-5.3-flash": 1}

# A minus or a slash needs spaces, or dates and ranges would be sums.
TERM = r"[-(]{0,4}\d{1,12}\){0,4}"
EXPRESSION = re.compile(rf"(?<![\w.,/-]){TERM}(?:(?: ?[+*×] ?| [-x/] ){TERM}){{1,20}}(?!\w|[.,]\d)", re.ASCII)
OPERATIONS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def answer(question: str, model: str, effort: str) -> int | None:
    """The result of the first integer expression, one too high when it is too long for these settings."""
    if not (found := EXPRESSION.search(question)):
        return None
    try:
        result = _value(ast.parse(re.sub("[x×]", "*", found[0]), mode="eval").body)
    except (SyntaxError, ZeroDivisionError):
        return None
    if result.denominator != 1:
        return None
    too_hard = len(str(abs(result))) > DIGITS[effort] - HANDICAP.get(model, 0)
    return int(result) + too_hard


def _value(node: ast.expr) -> Fraction:
    match node:
        case ast.BinOp(left, operation, right):
            return Fraction(OPERATIONS[type(operation)](_value(left), _value(right)))
        case ast.UnaryOp(_, operand):
            return -_value(operand)
    return Fraction(ast.literal_eval(node))
