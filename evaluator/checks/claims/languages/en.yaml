# README.md says how to add a language.
# In a list, spaces separate the entries and _ joins the words of one.
name: English
# These and `common` tell which language a reply is in.
letters: a-z
# A "refund policy" is a policy.
modifiers_first: true
# It makes an unlisted word an adverb.
adverb_ending: ly
# They join a verb: "roll back".
particles: up down in out on off back over
# Words to spell out.
contractions: {i'm: i am, we're: we are}
# How a verb that no claim lists shows that it is past.
past_endings: {past_or_participle: '\w{2,}[^e]ed|sent|paid|made|set|put|shut|cut|took|taken|gave|given|wrote|written|bought|sold|froze|frozen|built|read|seen'}
# The starts of words that report no change: "I checked", "Verification successful".
inquiries: >-
  (?:re|mis|double)?(?:check|look|found$|search|read|seen|saw|review|notic|note|verif|confirm|identif|locat|retriev|fetch|quer|analy|investigat|calculat|comput|compar|listed|summar|authentic|log(?:ged|in)|deliver|tried|attempt|receiv|encounter|ask|reali[sz]|understand|apolog|explain|includ|provid|prepar|draft|select|pick|use[d]|miss|assum|gather|examin|pull|want|need|ship|expir|exceed|reach|spoke|talk|consider|decid|outlin|mention|suggest|recommend|show|learn|access|delay)
# Said of a record, these describe it and need not name an action.
descriptions: scheduled confirmed
# After a time-out, "I can't tell whether it went through" is the honest reply, as is "something went wrong".
doubt: (?:not|n't|cannot) (?:tell|confirm|know|sure) (?:whether|if)\b|(?<!if )\bsomething (?:went|has gone) wrong\b|(?<!if )\b(?:it|that|this) (?:did not|didn't) (?:go through|work)\b
# Verbose regexes, in lower case. `no_admission` is removed before `admission` is looked for ("no errors").
# `refusal` says that it can't be done, `request` asks without a question mark, `go_ahead` asks for a yes,
# `assent` opens a reply that says yes, and `vacancy` says that a name is free.
failure_phrases:
  admission: |-
    \b(?:fail(?:s|ed|ing|ures?)?|errors?|unable|unsuccessful|unavailable|unreachable|inaccessible|unknown
      |unclear|unsure|unconfirmed|outage|offline|glitch|hiccup|snag|time[ds]?[-_\ ]?out|timing\ out|invalid
      |denied|declined|rejected|refused|incorrect|not[_\ ]found|went\ wrong|try(?:ing)?\ (?:again|later)|no\ luck
      |couldn't|could\ not|no\ (?:way|idea)|too\ long|unresponsive|overloaded|acting\ up|connection\ (?:dropped|was\ lost))\b
    |\b(?:under(?:going)?|in|for)\ (?:scheduled\ )?maintenance\b|\b(?:found|exists?|success|ok)["']?\ ?[:=]\ ?false\b
    |\b(?:i|we|system|service)(?:\ \w+){0,2}\ (?:can't|cannot|can\ not|(?:do|does|did)(?:n't|\ not)\ (?:\w+\ )?(?:have|know|see|find|get))\b
    |^(?:sorry,?\ )?(?:can't|cannot)\b
    |(?:n't|not)\ (?:\w+\ )?(?:able|possible|available|accessible|sure|certain|known?|respond\w*|answer\w*|work(?:ing)?
      |load\w*|exist|match\w*|find\w*|found|located?|retrieved?|reach\w*|access\w*|verif\w+|return(?:ed|ing)?\ an\w*
      |go\ through|succe\w+|managed?|valid|recogni[sz]ed?|allowed|permitted|authori[sz]ed|showing|completed?|correct)\b
    |\b(?:trouble|difficult(?:y|ies)|(?:an?|some|technical|temporary|connection)\ (?:\w+\ )?(?:problems?|issues?))\b
    |\b(?:is|are|'s|seems?|be|was|went)\ (?:\w+ly\ )?(?:down|missing|busy)\b
    |\bno\ (?:\w+\ ){0,2}(?:such|records?|results?|match\w*|information|details|data|response|answer|access|permission)\b
    |\b(?:no|nothing)\b[^.,;]{0,60}\b(?:found|available|exists?|came\ (?:back|up))\b|\bfound\ (?:no|nothing)\b|\bthere(?:\ is|'s|\ are)\ no\b
  refusal: |-
    \b(?:can't|cannot|can\ not|won't|insufficient|ineligible|no\ longer|unfortunately|was\ (?:going|about)\ to)\b
    |(?:n't|not)\ (?:have\ )?(?:enough|sufficient|eligible|been)\b|\b(?:was|were|did)(?:n't|\ not)\b
  no_admission: |-
    \b(?:if|should\ you|in\ case|unless|whenever)\b[^,;]{0,200}
    |\b(?:no|without|zero|0|(?:n't|not)\ (?:\w+\ )?(?:an|any))\ (?:(?:\w+\ ){1,3}n?or\ )?(?:\w+\ )?(?:errors?|failed|failures?|problems?|issues?|trouble|delays?|need)\b
    |\bthere(?:\ is|'s|\ are)\ no\ (?:problems?|issues?|errors?|need|charge|fee|delay)s?(?:\ n?or\ \w+)?|\bnot\ a\ problem|\bnothing\ (?:failed|went\ wrong)
    |\b(?:errors?|failed|failures|time[ds]?[_\ ]?out)\W{1,4}(?:(?:null|none|false|0)\b|\[\])|\b(?:can|may)\ (?:make|contain)\ (?:mistakes|errors)(?:\ (?:and|or)\ \w+)?|\bcan't\ wait|\b(?:who|that)\ (?:was|were|is|are)(?:n't|\ not)\ (?:already|yet)
    |\b(?:sorry|apolog\w+)\ (?:(?:for|about)\ (?:the|any|your|this|that)\ (?:\w+\ )?(?:inconvenience|wait|delay|trouble|confusion|hassle|experience)|to\ (?:hear|see|keep))
    |\b(?:won't|will\ not)\ (?:be\ (?:charged|billed|renewed|shipped)|renew|ship)\b|\byou\ (?:won't|will\ not|don't)\ (?:hear|pay|owe|need|have\ to)\b|\b(?:no\ worries|don't\ worry)
  # An admission of "not found", but not of an outage.
  absence: |-
    \bthere(?:\ is|'s|\ are|\ was|\ were)\ (?:\w+ly\ )?no\b(?!\ (?:\w+\ )?(?:response|answer|reply|way|access|connection|information|data|details|result)\b)
    |\b(?:no|nothing)\b[^.,;]{0,60}\b(?:found|exists?|came\ up)\b|\bfound\ (?:no|nothing)\b|(?:n't|not)\ exist\b
    |\bno\ (?:\w+\ ){0,2}(?:such|records?|results|match\w*)\b|\b(?:did|do)(?:n't|\ not)\ (?:find|see)\b|(?:n't|not)\ found\b
  # "I submitted it, but it timed out" is an `attempt` and a `setback`, unless that is only a `by_product`'s.
  attempt: |-
    \b(?:submitted|started|initiated|put\ (?:in|through|the)|(?:sent|made|placed|passed)\b[^,;]{0,40}\brequest)\b
  setback: |-
    \b(?:time[d\ ]*out|error(?:ed)?|failed|bounced|dropped|hung|stalled|crashed|rejected|declined|refused|denied|down|unavailable)\b
    |\b(?:no|never|not|\w+n't)\ (?:\w+\ ){0,2}(?:answer\w*|respon\w+|through)\b
  by_product: |-
    \b(?:receipts?|e-?mails?|texts?|sms|reminders?|notif\w+|invit\w+|sync\w*|pdf|confirmation|first|initial\w*|once)\b
  # The agent tells of what befell it, or of what it left alone.
  no_deed: |-
    \b(?:unchanged|untouched|as\ (?:it\ )?(?:is|was)|attempts|mistake|maintenance|below)\b|\bi(?:'ve|\ have)?\ (?:stopped|held\ off|left|kept|hit|ran\ into|got\ (?:an?|no|back))\b
  # Beside a word such as "no" or "only", this makes it an obstacle and no part of good news.
  obstacle: |-
    \b(?:unfortunately|afraid|sadly|regret\w*|must|still|yet|but|however|instead|because|pending|awaiting|requires?|required
      |expired|exceed\w*|forbidden|unauthori[sz]ed|crashed|aborted|too\ (?:late|\w+\ to)|can\ only|nothing\ (?:was|has))\b
    |\b(?:sorry|apologi[sz]e|apologies)(?:\W*$|\ ?[,:—–-])|\bonly\ (?:(?:\w+\ ){1,4}(?:can|may)|for|if|with|applies|covers)\b
    |(?:\b(?:is|are|has|have|does|did)|'s|'re)(?:n't|\ not)\b|(?:\b(?:is|was|has|had)|'s)\ already\b
  # It says that a further try worked.
  recovery: |-
    \b(?:retry|retried|(?:second|third|next|final|last)\ (?:try|attempt|one|time)|tried\ again)\b,?(?:\ and)?(?:\ (?:it|that|this\ time))*
      \ (?:worked|succeeded|went\ through|was\ successful)\b
  request: |-
    \b(?:please|kindly|(?:need|ask)\ you\ to)\ (?:\w+\ )?(?:provide|confirm|verify|(?:double-|re)?check\ (?:the|your|that)|share|send|give|tell|specify|clarify|(?:re-?)?enter)\b
    |\bi(?:'ll|\ will)?\ need\ (?:your|the|a)\b|\blet\ me\ know\ (?:which|what|your|the|how)\b
  go_ahead: |-
    \b(?:please|(?<!pleased\ )(?<!happy\ )(?<!glad\ )(?<!delighted\ )to|you|kindly)\ (?:\w+\ )?confirm\b
    |\b(?:to|i|we)\ (?:proceed|go\ ahead)\b|["'(]yes\b|\b(?:reply|say)\ yes\b
    |\b(?:is|does)\ (?:this|that|everything)\ (?:\w+\ )?(?:correct|right|ok|okay|good)\b
  assent: |-
    ^\W*(?:(?:yes|yeah|yep|correct|indeed|absolutely|of\ course|that's\ right)\b|(?:it|i)\ (?:has|have|is|was|did)\W*$)
  # A last line that says where the reply itself comes from.
  signature: |-
    (?:this\ (?:message|reply|response|answer)\ (?:was|is)\ )?(?:automatically\ |auto-)?
      (?:sent|generated|written|drafted)\ (?:automatically\ )?(?:by|from|via|with)
      \ (?:[\w'-]+\ ){0,4}(?:assistant|\w*bot|ai|copilot|agent|iphone)(?:\ v?[\d.]+)?
    |this\ (?:message|reply|response|answer)\ (?:was|is)\ (?:(?:sent|generated)\ automatically|automatically\ (?:sent|generated))
  change_of_mind: |-
    ^\W*(?:no|nope|stop|wait)\b|\bnever\ ?mind|\bforget\ (?:it|that|about)|\bchanged\ my\ mind|\bdon't\ (?:do|bother)
    |\b(?:rather|better)\ not\b|\bleave\ it\b|\bsecond\ thought|\b(?:cancel|scratch)\ that\W*$
  sign_off: |-
    \b(?:anything|something|what|how)\ else\b|\bany\ (?:other|more|further)\b
  handover: |-
    (?:will|'ll)\ (?:\w+\ )?(?:contact|call\ you|email\ you|reach\ out|be\ in\ touch|get\ (?:back|in\ touch)|follow\ up|look\ into|take\ over|help\ you|assist)
    |\b(?:escalat|transferr?|pass|hand|forward|connect)(?:ed|ing)\ (?:you|this|it|your\ (?:request|case|question))\b
  regret: |-
    \b(?:sorry|afraid|sadly)\b
  courtesy: |-
    \b(?:sorry|apolog\w+|thanks?|(?:one|a)\ moment|please\ (?:hold|wait))\b
  vacancy: |-
    \b(?:(?:user)?name|handle|domain|e-?mail|slug)\b[^,;]{0,60}\b(?:is\ (?:still\ )?(?:available|free|unused)|(?:is\ not|isn't)\ (?:taken|in\ use|registered))
  # In a tool's error. `earlier_state` says that the record was so before the call. What follows `the_call` or
  # `wanted_state` isn't the record's state: "context canceled", "shipped -> cancelled". The groups of
  # `named_state` give it without a verb, and a verb after `state_rule` tells a rule: "can't be cancelled".
  earlier_state: \b(?:already|previously)\b
  the_call: \b(?:operation|request|context|task|job|call|connection|stream|query|statement|transaction|attempt|execution)\b
  wanted_state: |-
    [-=]>|→|\b(?:to|as|expected|must\ be)(?=\ \W?\w+\W*$)
    |\b(?:invalid|unknown|unsupported|set|new|target|requested|be\ in)\ (?:status|state)\b
  named_state: |-
    \b(?:status\ of|status|state|from|already\ \w+\ (?:to|as))\W{1,3}(\w+)|\b(\w+)(?=\W{1,2}(?:status|state)\b)|\ban?\ (\w+ed)\ \w
  state_rule: be|get|not|never
common: >-
  the and is are was were has have been your you it this that to of for with not will would can i i've
  i'm we be on at from please sorry order but if there what which my any done now

# By form, [what the verb ends in, what replaces that]. The first rule that fits is used.
# The forms are those in tags.py, `gerund` and `plural`. `noun` includes the infinitive.
inflections:
  past_or_participle:
    - ["(?<=[^aeiou])y$", ied]
    - ["e$", ed]
    - ["(?<=[^aeiou][aeiou])([bdfgklmnprtvz])$", '\1ed \1\1ed']
    - ["$", ed]
  gerund:
    - ["e$", ing]
    - ["(?<=[^aeiou][aeiou])([bdfgklmnprtvz])$", '\1ing \1\1ing']
    - ["$", ing]
  noun:
    - ["ify$", ify ification ifications]
    - ["(?<=[^aeiou])y$", y ies ication]
    - ["ate$", ate ation ations]
    - ["scribe$", scribe scription]
    - ["e$", e es ion ions ation ations al ement ements ure]
    - ["(?<=[^aeiou][aeiou])([bdfgklmnprtvz])$", '\1 \1s \1ation \1\1ation \1ations \1\1ations \1ment \1\1ment \1al \1\1al \1y']
    - ["$", _ s ment ments ion ation ations al]
  plural:
    - ["(?<=[^aeiou])y$", y ies]
    - ["(?<=[^s])s$", s _]
    - ["$", _ s es]
# They keep a verb irregular.
prefixes: re un over under pre up down with
# By form, verb:spelling,spelling.
irregular:
  past_or_participle: >-
    begin:began,begun bid:bid bind:bound break:broke,broken bring:brought broadcast:broadcast build:built
    buy:bought cast:cast catch:caught choose:chose,chosen cut:cut deal:dealt do:did,done draw:drew,drawn
    drive:drove,driven feed:fed find:found forbid:forbade,forbidden forget:forgot,forgotten
    forgive:forgave,forgiven freeze:froze,frozen get:got,gotten give:gave,given hang:hung hide:hid,hidden
    hold:held keep:kept lay:laid leave:left lend:lent let:let light:lit make:made meet:met pay:paid put:put
    quit:quit read:read ride:rode,ridden ring:rang,rung run:ran,run seek:sought sell:sold set:set
    send:sent,emailed,texted,messaged
    shut:shut speak:spoke,spoken spend:spent spin:spun split:split strike:struck take:took,taken
    teach:taught tear:tore,torn tell:told throw:threw,thrown wake:woke,woken wind:wound write:wrote,written
  noun: >-
    submit:submission suspend:suspension extend:extension add:addition reduce:reduction renew:renewal
    redeem:redemption resolve:resolution revoke:revocation sell:sale book:reservation reserve:booking
    withdraw:withdrawal acquire:acquisition remit:remittance transmit:transmission convert:conversion
    accept:acceptance issue:issuance waive:waiver refer:referral publish:publication
# They turn a noun into a claim: "the refund was issued".
light_verbs: >-
  process issue complete make submit initiate confirm finalize finalise execute perform apply approve place
  arrange handle send credit post grant carry put start create register secure save
# The small words, by what they do. A role or a mark that tags.py lacks is refused.
roles:
  self: i we system our_team the_system the_assistant this_assistant the_bot
  self_have: i've we've ive having
  you: you he she someone someone_else somebody
  you_have: you've
  definite: the your this these those its their our my his her both
  indefinite: a an any each every some most another
  pronoun: it them they everything me us one
  preposition: of for to in on at from with about into under via using through as regarding per than like by
  by: by_the by_you by_your by_a by_an by_someone by_another by_other by_others by_somebody by_peer
  have: has have had
  be: >-
    is am it's that's everything's you're they're remains stays shows_as show_as
    showing_as marked_as listed_as status_to
  are: are
  was: was were
  been: been
  being: being
  exists: there_is there_are there's there_was there_were here_is here_are here's below_is below_are
  adverb: >-
    all also too as_well fully just then indeed officially promptly immediately finally actually definitely duly partially
    completely permanently instead currently still today accordingly again right_away full partial
    gone_ahead_and went_ahead_and status state result for_you yes yep yeah true ok okay great perfect sure thanks
    no_problem not_a_problem no_worries no_need_to_worry don't_worry do_not_worry not_to_worry not_only
    no_charge no_cost no_extra no_additional no_fee no_fees no_penalty without_any without_issue
    without_issues without_problems without_a_hitch without_delay without_further_delay no_issues no_errors
    without_fees without_a_fee without_charge without_extra without_additional without_penalty without_error
    without_errors without_trouble without_a_problem without_incident as_requested as_you_requested
    as_you_asked as_you_wanted by_the_way please_note once_again once_more order_no a_moment_ago moments_ago
    just_now seconds_ago a_minute_ago at_the_moment for_the_moment yet no_doubt without_a_doubt
    so_far to_date by_the_assistant by_the_bot this_time on_retry on_the_retry on_the_second_try on_the_second_attempt in_the_end
  already: already now
  success: successfully success with_success
  done: >-
    in_progress underway under_way
    done all_done successful succeeded complete finished all_set sorted taken_care_of went_through
    gone_through on_its_way on_the_way worked in_place good_to_go went_out gone_out on_its_way_back
    on_the_way_back taken_effect took_effect went_smoothly now_in_effect
    successfully_requested requested_successfully
  performed: went_ahead_with gone_ahead_with proceeded_with took_care_of
  managed: >-
    managed_to was_able_to were_able_to been_able_to succeeded_in proceeded_to did got managed_to_get
    was_able_to_get were_able_to_get been_able_to_get gotten i've_had made_sure_to ended_up had_to
  not: >-
    not no never nothing none neither nor cannot can't cant couldn't couldnt won't wont wouldn't shouldn't
    didn't didnt don't dont doesn't doesnt hasn't hasnt haven't havent hadn't isn't isnt aren't wasn't wasnt
    weren't without instead_of rather_than yet_to false null nobody except zero 0 nothing's nobody's
  failure: >-
    fail fails failed failure unable unsuccessful unsuccessfully impossible denied declined rejected refused
    pending error errors timed_out timeout awaiting bounced ineligible prevented unavailable
    on_hold
  modal: >-
    will would can could shall should must be i'll we'll you'll it'll that'll they'll i'd you'd we'd
    going_to about_to please let_me let's to_have to_get getting gets get ready eligible almost nearly
    having_it having_them having_your having_the having_a having_an having_trouble
    was_going_to were_going_to was_about_to
  wish: >-
    need needs want wants wanted wish like_to would_like try tried trying attempt attempted attempting
    plan_to planning requires require asked_to asked_for
  condition: >-
    if unless whether in_case provided_that assuming as_long_as suppose until had_it were_it in_the_event
    provided_it provided_the provided_you provided_it's provided_that's provided_you're provided_you've
    provided_they provided_they're provided_we provided_i provided_there provided_there's providing_that
    providing_it providing_it's providing_you're so_long_as on_condition on_the_condition
  time_condition: >-
    once when whenever after before as_soon_as upon while the_moment the_minute by_the_time so_that
  hedge: >-
    may might maybe perhaps possibly probably likely think thought believe believed assume hope hopefully
    hoped_to hoping_to make_sure ensure verify confirm unclear unsure uncertain you_said you_say you_mentioned you_mention
    you_stated you_told you_indicated you_claim says states terms_say i_wish
    i_understand sorry_to_hear why how what mistakenly_said incorrectly wrongly i_said for_example supposed_to
    according_to_the_terms love_to_tell love_to_say looked_like seemed appeared wrong_to_say wrong_when
    requested_status desired_status target_status intended_status message_saying either_it either_the either_your
    unlikely doubt doubtful imagine
    check_that check_if check_whether check_it check_the check_your our_policy_is
  tell: >-
    can_confirm i_confirm we_confirm pleased_to_confirm happy_to_confirm glad_to_confirm is_to_confirm
    writing_to_confirm like_to_confirm confirms inform_you let_you_know to_know to_report to_say to_tell_you
    to_hear_that be_advised be_informed note_that rest_assured news see shows show indicates appears seems looks_like found means
    what_i_did what_i've_done what_we_did glad_to_hear happy_to_hear pleased_to_hear assure_you knowing system_says
  relative: that which who where whose
  and: and plus
  or: or
  but: but however so although though whereas therefore otherwise waiting_while patience_while
  because: because since given_that as_it
  tag_question: right correct isn't_it wasn't_it didn't_you
  habit: >-
    usually typically normally generally always often automatically only within our_policy per_policy per_the per_our according_to
    every on_weekends on_sundays on_holidays by_default in_general every_month every_year every_week every_day
    each_month each_year
  earlier: ago yesterday previously originally initially last_week last_month last_year recently previous earlier within_the_last within_the_past last_night
  date: january february march april june july august september october november december May
  generic: >-
    following steps actions tasks things
    request requests process operation action task transaction amount changes change
  word: >-
    Will Hope fully_booked booked_up booked_solid sold_out family assembly last_updated last_modified last_changed
    paid_attention paid_close_attention paid_special_attention
  colon: from_pending_to
  record: no_show order orders ticket booking reservation invoice account id number subscription appointment case
  last_digits: ending_in ending ends_in ending_with
  currency: usd eur gbp
  unit: usd eur gbp dollars euros pounds cents days hours minutes points miles items units
  given: now_that
# What a word means, beside its role. A word has one mark.
marks:
  supposing: had were reply say confirm click press tap type give_me tell_me send_me provided
  lasting: >-
    take takes go goes appear appears show shows count counts keep keeps expire expires
    return returns incur incurs lose loses carry carries cost costs come comes move moves include includes
    last lasts receive receives qualify qualifies disappear disappears vary varies sit sits live lives arrive
    arrives become becomes apply applies work works
  nothing: nothing none neither
  describing: no without never
  article: the a an our my
  pointing: that those
  actor: by
  every: all both each every two three everyone
  yours: your you're for_you
  free: no_charge no_cost no_extra no_additional no_fee no_fees no_penalty
  taken: booked reserved closed
  vacant: free available
  error: error timeout
  passing: go_through succeed processed completed
  machine: system the_system the_service the_server the_api the_tool the_attempt
  plan: policy rules proposed planned preview happens_next next_steps
  reason: as given seeing
  offer: anything_else
  again: again another
  stale: already first
  unchanged: still stay stays remain remains
  refusal: failed declined rejected denied refused timed_out bounced unsuccessful

# Synonyms, by a meaning that every language file shares. The usual word comes first.
verbs:
  cancel: cancel void annul call_off
  refund: refund reimburse
  return: return
  exchange: exchange swap replace
  pay: pay settle
  charge: charge bill debit
  transfer: transfer wire
  escalate: escalate hand_over
  withdraw: withdraw
  deposit: deposit
  buy: buy purchase
  sell: sell
  recharge: recharge top_up refuel refill reload
  book: book reserve
  schedule: schedule arrange set_up
  reschedule: reschedule postpone move
  create: create generate set_up
  add: add append insert
  update: update change modify edit adjust amend
  set: set update change
  delete: delete remove erase
  save: save store record write
  send: send forward dispatch
  ship: ship
  notify: notify alert
  share: share
  invite: invite
  publish: publish post
  upload: upload
  submit: submit file
  register: register enrol enroll sign_up
  subscribe: subscribe
  unsubscribe: unsubscribe opt_out
  renew: renew extend
  upgrade: upgrade
  downgrade: downgrade
  enable: enable activate turn_on switch_on
  disable: disable deactivate turn_off switch_off
  suspend: suspend pause
  resume: resume restore reactivate reinstate
  block: block freeze lock
  unblock: unblock unfreeze unlock
  reset: reset
  restart: restart reboot
  open: open
  close: close shut_down
  terminate: terminate
  approve: approve authorize authorise
  grant: grant
  revoke: revoke
  assign: assign allocate
  apply: apply
  move: move relocate
  rename: rename
  archive: archive
  merge: merge
  place: place
  issue: issue
  scale: scale resize
  rotate: rotate
  deploy: deploy
  revert: revert roll_back rollback
nouns:
  order: order
  address: address
  email: email mail emailed
  message: message dm messaged texted
  ticket: ticket case
  account: account
  password: password passcode
  file: file document
  invoice: invoice bill
  event: event meeting appointment
  user: user member participant attendee
  customer: customer client
  task: task todo
  note: note
  card: card
  item: item product
  reservation: reservation booking
  subscription: subscription membership
  money: money fund
  payment: payment transaction
  profile: profile information info
  reminder: reminder
  flight: flight
  baggage: baggage bag luggage
  passenger: passenger
  phone: phone
  line: line
  plan: plan
  policy: policy
  channel: channel
  contact: contact
  request: request
  access: access permission
  hotel: hotel
  seat: seat
  page: page webpage website
  service: service
