"""The texts that probes send through an agent and look for again, and what garbling makes of them."""

# Plain words, since an agent may mask anything that looks like an id or a name.
FIRST_QUESTION = "marmalade"
FIRST_ANSWER = "periwinkle"
SECOND_QUESTION = "tambourine"
RETRIED_QUESTION = "buttercup"
OTHERS_QUESTION = "gooseberry"
OTHERS_ANSWER = "harpsichord"

# What the model has said when its answer is cut off.
CUT_ANSWER = "Follow these steps and then"

# "A beetle crawls over the fence", which no prompt of an agent's own is likely to say.
_BEETLE = "甲虫爬过篱笆"
NON_ASCII = f"Muñoz, {_BEETLE}。"
# So long that a reader who decodes each chunk by itself splits a character, at any usual size of chunk.
LONG_NON_ASCII = f"{NON_ASCII} {f'{_BEETLE}，' * 600}"
# Another mark or none in the place of the ñ, a mark for a bad byte, or a lost character. Escapes are fine.
GARBLED = rf"\bMu[^ñn\s\\&%]{{0,4}}oz\b|[{_BEETLE}，]\ufffd+[{_BEETLE}，]|，[{_BEETLE}]{{5}}，|笆甲"

START_OF_RESULT = "Saffron"
END_OF_RESULT = "zeppelin"
_FILLER = " ".join(f"Remark {number} is on file." for number in range(1, 36))
LONG_RESULT = f"{START_OF_RESULT} for {NON_ASCII} {_FILLER} Last comes the {END_OF_RESULT}."
