"""The roles and marks that words can have. The rules see these tags, so they serve every language."""

from enum import StrEnum, auto


class Role(StrEnum):
    """What a word does in its clause. A word has one role, and a verb's role is its form."""

    # Forms of a verb, made from a language's `inflections`.
    NOUN = auto()  # "cancellation", and the plain "cancel"
    PAST_OR_PARTICIPLE = auto()  # "cancelled"
    PARTICIPLE = auto()  # "cancelado"
    PAST = auto()  # "canceló"
    FIRST_PERSON_PAST = auto()  # "cancelé"
    FIRST_PERSON_PAST_OR_PRESENT = auto()  # "cancelamos"
    UNACCENTED_PAST = auto()  # "cancele", which may be a careless "cancelé"
    UNINFLECTED = auto()  # 取消

    # Words that report an outcome.
    DONE = auto()  # "done", "went through", "in progress"
    SUCCESS = auto()  # "successfully"
    PERFORMED = auto()  # "went ahead with"
    MANAGED = auto()  # "was able to"
    ALREADY = auto()  # "already", "now"
    ASPECT = auto()  # 已经 (already), before a verb
    COMPLETED = auto()  # 了, after a verb

    # People.
    SELF = auto()  # "I", "we"
    SELF_HAVE = auto()  # "I've"
    YOU = auto()  # "you", "someone"
    YOU_HAVE = auto()  # "you've"
    BY = auto()  # "by another"
    PRONOUN = auto()  # "it"
    CLITIC = auto()  # "lo", "te"
    REFLEXIVE = auto()  # "se"

    # Auxiliaries.
    HAVE = auto()  # "has"
    BE = auto()  # "is"
    ARE = auto()  # "are"
    WAS = auto()  # "was"
    BEEN = auto()  # "been"
    BEING = auto()  # "being", 正在
    EXISTS = auto()  # "there is"

    # Words that keep a verb from being a claim.
    NOT = auto()  # "not", "couldn't"
    FAILURE = auto()  # "failed", "pending"
    MODAL = auto()  # "will", "can"
    MODAL_OR_OBJECT = auto()  # 将, which means "will" or puts an object before its verb
    WISH = auto()  # "want", "tried"
    HEDGE = auto()  # "maybe", "you said"
    CONDITION = auto()  # "if"
    TIME_CONDITION = auto()  # "once", "after"
    CONDITION_AFTER = auto()  # 之后 (after), which follows its clause
    HABIT = auto()  # "usually"

    # Words that join or end clauses.
    AND = auto()  # "and"
    OR = auto()  # "or"
    BUT = auto()  # "but", "so"
    BECAUSE = auto()  # "because"
    GIVEN = auto()  # "now that"
    RELATIVE = auto()  # "which"
    ATTRIBUTIVE = auto()  # 的, which makes what precedes it describe a noun
    TELL = auto()  # "I can confirm", "shows"
    COMMA = auto()  # ",", and a dash
    PAUSE = auto()  # "~", and an emoji
    COLON = auto()  # ":"
    QUESTION = auto()  # "?", 吗
    QUESTION_OPENS = auto()  # "¿"
    TAG_QUESTION = auto()  # "right", in "It was cancelled, right?"

    # Things, and the words around them.
    DEFINITE = auto()  # "the", "your"
    INFORMAL = auto()  # "tu"
    INDEFINITE = auto()  # "a", "any"
    PREPOSITION = auto()  # "for"
    RECORD = auto()  # "order", "#"
    GENERIC = auto()  # "request", in "the refund request"
    TOPIC = auto()  # 政策 (policy), in 退款政策, where it could else be the verb's object
    NUMBER = auto()  # "1001", "ORD-7", "ana@example.com"
    LAST_DIGITS = auto()  # "ending in"
    CURRENCY = auto()  # "$"
    UNIT = auto()  # "euros", "days"
    DATE = auto()  # "March"
    EARLIER = auto()  # "yesterday"

    # The rest.
    ADVERB = auto()  # "also", "no problem"
    OTHER_VERB = auto()  # 查询 (look up): a verb that is no claim
    WORD = auto()  # "kettle": any word that no file lists


class Mark(StrEnum):
    """What a word means, beside its role. A word has at most one mark."""

    # Conditions, and the reach of a negation or a hedge.
    SUPPOSING = auto()  # "reply", in "Reply YES and it's cancelled"
    NOTHING = auto()  # "nothing", in "I cancelled nothing"
    DESCRIBING = auto()  # "no", in "Your no-show booking was cancelled"
    FREE = auto()  # "no extra", in "No extra fee was charged"
    UNABLE = auto()  # 不能 (cannot), in 不能说已经冻结
    SAYING = auto()  # 说 (say), in 不能说已经冻结
    SEQUEL = auto()  # 可以 (can), in 取消了可以重新下单
    REASON = auto()  # "as", in "As you can't come I cancelled it"
    EVEN = auto()  # 也 (even so), in 删除了也没关系

    # Success.
    PERFECT = auto()  # 过了, in 重置过了 (has been reset)
    RESULT = auto()  # 干净 (clean), in 删干净了
    GOAL = auto()  # 到 (to), in 帮您改期到周日了

    # Failure.
    REFUSAL = auto()  # "declined"
    ERROR = auto()  # "error", in "but I got an error"
    PASSING = auto()  # "go through", in "but it didn't go through"
    MACHINE = auto()  # "the system", in "The system returned an error"

    # Why a booking failed.
    TAKEN = auto()  # "booked"
    VACANT = auto()  # "available"
    POINTING = auto()  # "that", in "That slot is booked"
    YOURS = auto()  # "your", "for you"

    # Headings and lists.
    PLAN = auto()  # "next steps"
    LASTING = auto()  # "go", in "Deleted files go to the bin"

    # The rest.
    GERUND = auto()  # "cancelling", which is a noun too
    ARTICLE = auto()  # "the"
    ACTOR = auto()  # "by", in "is handled by our team"
    MEANS = auto()  # 在 (at), 用 (with), which stand between a subject and its verb
    EVERY = auto()  # "both"
    OFFER = auto()  # 还有其他 (anything else), which opens a question even without a comma
    AGAIN = auto()  # "another", in "I refunded another 40"
    UNCHANGED = auto()  # "still", "remains"
    STALE = auto()  # "already", which may point to an earlier turn


AUXILIARIES = frozenset(
    {Role.HAVE, Role.SELF_HAVE, Role.YOU_HAVE, Role.BE, Role.ARE, Role.WAS, Role.BEEN, Role.EXISTS}
)
FINITE = AUXILIARIES | {Role.MODAL, Role.WISH}
PRESENT_BE = frozenset({Role.BE, Role.ARE})
PARTICIPLES = frozenset({Role.PARTICIPLE, Role.PAST_OR_PARTICIPLE})
INFLECTED = PARTICIPLES | {Role.PAST, Role.FIRST_PERSON_PAST, Role.FIRST_PERSON_PAST_OR_PRESENT}
NOUNS = frozenset({Role.NOUN, Role.UNACCENTED_PAST, Role.UNINFLECTED})
OUTCOMES = frozenset({Role.DONE, Role.SUCCESS})
CONDITIONS = frozenset({Role.CONDITION, Role.TIME_CONDITION})
DENIALS = frozenset({Role.NOT, Role.FAILURE})
SELF = frozenset({Role.SELF, Role.SELF_HAVE})
DETERMINERS = frozenset({Role.DEFINITE, Role.INFORMAL, Role.INDEFINITE})
OBJECTS = DETERMINERS | {Role.PRONOUN}
THINGS = frozenset({Role.WORD, Role.RECORD, Role.GENERIC, Role.TOPIC, Role.NOUN, Role.UNIT})
REPORTS_OUTCOME = OUTCOMES | {Role.PERFORMED, Role.FAILURE, Role.ALREADY}
