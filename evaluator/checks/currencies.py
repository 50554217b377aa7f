"""The ways to name a currency beside an amount, as parts of regular expressions. Words are in lower case."""

SIGN = r"[$€£¥￥]"
CODE = r"(?:eur|usd|gbp|cny|rmb|mxn)"
NAME = r"(?:euros?|dollars?|d[oó]lar(?:es)?|pesos?|pounds?|yuan)"
CHINESE_NAME = r"(?:[欧美]?[元块塊]|英镑)"
ANY = rf"(?:{SIGN}|(?:{CODE}|{NAME})(?![a-z])|{CHINESE_NAME})"
