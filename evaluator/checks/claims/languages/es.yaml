name: Spanish
letters: a-zñáéíóúü
adverb_ending: mente
contractions: {estoy: yo está, estamos: nosotros está, transfiero: yo está transfiriendo, derivo: yo está derivando}
past_endings:
  participle: \w{2,}[aií]d[oa]s?|\w*puest[oa]s?|\w+vuelt[oa]s?|abiert[oa]s?
  # Not a noun or a name with that ending, nor the future "llamaré", which only a few pasts look like.
  first_person_past: |-
    (?x)(?!(?:all|aqu|esqu|man|rub|bistur|marroqu|israel|iran|pakistan)í$
      |(?:caf|beb|carn|comit|chal|pur|canap|clich|cach|porqu|est|jos|andr|ren|salom|bernab)é$|\w*[aeid]ré$)\w{3,}[éí]
    |(?:\w*par|\w*clar|liber|\w*gener|oper|recuper|aceler|alter|exoner|retir|tir|gir|cuadr)é|puse
  past: \w{3,}(?:ó|aron|eron)
inquiries: >-
  (?:re)?(?:revis|comprob|consult|bus[cq]|b[uú]squ|encontr|verifi|confirm|identi|localiz|valid|analiz|an[aá]lis|calcul|compar|le[ií]d?|entreg|intent|trat|recib|not[aé]|detect|pregunt|entend|explic|inclu|prepar|seleccion|us[aé]|utiliz|obten|caduc|venc|exced|super|alcanz|mencion|suger|mostr|habl|equivo|tenid|habid|ocurr|surg|produ|llega|sali|ped[ií]|solicit|demor|retras|aqu[ií]|enví)
descriptions: programado programada confirmado confirmada
doubt: \bno (?:s[eé]|(?:puedo|pude|he podido) (?:confirmar|saber)) si\b|(?<!si )\balgo (?:sali[oó]|ha salido|ha ido) mal\b
failure_phrases:
  admission: |-
    \b(?:fall(?:[oóa]|os|ad[oa]|id[oa]|ando|aron)|error(?:es)?|imposible|desconoc\w+|desconozco|inaccesible|inv[aá]lid[oa]
      |incorrect[oa]|denegad[oa]|deneg[oó]|rebotó|rechazad[oa]|rechazó|ca[ií]d[oa]|problemas?|inconvenientes?|incidencia|dificultades
      |saturad[oa]|fuera\ de\ servicio|en\ mantenimiento|tiempo\ de\ espera|tard\w+\ demasiado|sin\ (?:respuesta|acceso|resultados|[eé]xito))\b
    |\bno\ (?:(?:se|me|nos|l[oae]s?|te|he|ha|han|hemos|est[aá]n?|estoy|es|fue|sido)\ ){0,4}
      (?:pued(?:o|en?)\ (?:consultar|obtener|acceder|verificar|comprobar|completar|encontrar)|puedo|podemos|pud\w+|podido|posible|logr\w+|consig\w+|consegu\w+|enc(?:ue|o)ntr\w+|localiz\w+
      |disponibles?|respond\w+|contest\w+|funcion\w+|exist\w+|aparec\w+|consta|figura|coincid\w+|teng\w+|tenemos|dispon\w+
      |sé|sabemos|segur[oa]|veo|v[aá]lid[oa]|carg[aó]|devolvi[oó]|obtuve|hay\ (?:ning\w+|datos|informaci[oó]n|resultados|registros?))\b
    |\b(?:int[eé]nt|pru[eé]b)\w+\ (?:de\ nuevo|otra\ vez|m[aá]s\ tarde|nuevamente|luego|en\ (?:un\ (?:rato|momento)|unos\ minutos))
    |\bvuelv[ae]\ a\ intentar|\bse\ (?:(?:me|nos)\ )?(?:cay[oó]|colg[oó])\ (?:el\ (?:sistema|servi\w+)|la\ (?:conexi[oó]n|red))
    |\b(?:sistema|servi\w+|conexi[oó]n)\ se\ (?:cay[oó]|colg[oó])|\bse\ (?:ha\ quedado|qued[oó])\ (?:colg|peg|trab)ad[oa]
  refusal: |-
    \bno\ (?:se\ )?(?:pueden?|ha|han|he|fue|hay|quedan?)\b|\b(?:insuficientes?|lamentablemente|ya\ no|iba\ a)\b
    |\bno\ (?:sali[oó]|qued[oó]|lleg[oó]\ a|se\ (?:realiz|complet|proces|envi|guard|aplic)ó)\b
  no_admission: |-
    \b(?:si|en\ caso\ de|ante\ cualquier|para\ cualquier)\ (?!(?:el|la|tu|su)\ \w+\ (?:se|est[aá]|fue|ha)\b)[^,;]{0,200}
    |\b(?:sin|ning[uú]n|0|cero|no\ (?:hay|hubo|ha\ habido)(?:\ ning[uú]n)?)\ (?:(?:\w+\ ){1,3}ni\ )?(?:problemas?|error(?:es)?|fallos?|fallid\w+|inconvenientes?)\b
    |\b(?:errores|fallos|fallid\w+):\ ?0\b|\b(?:lament\w+|sentimos|siento)\ (?:mucho\ )?(?:que\ [ts]e\ va\w+|ver[tl][eoa]|o[ií]r|escuchar|[ts]u\ (?:marcha|partida))
    |\b(?:disculp\w+|perd[oó]n\w*|lament\w+|siento)\ (?:por\ )?(?:l[ao]s?|el|cualquier)\ (?:molestias?|inconvenientes?|espera|demora|retraso|confusi[oó]n)
    |\b(?:ya\ )?no\ (?:(?:se|te|le)\ ){0,2}(?:(?:cobrar|facturar|renovar|pagar)(?:[aá][ns]?|emos)|preocupes?)\b(?:\ (?:nada|ning\w+))?
  absence: |-
    \bno\ (?:se\ |l?e\ |te\ )?(?:hay|veo)\ (?:ning(?!un[ao]?\ (?:respuesta|forma|manera|conexi|informaci))\w+|registros?|resultados|nada)
    |\bno\ (?:(?:se|me|l[oae]s?|te|he|han?|hemos)\ ){0,3}(?:exist\w+|figuran?|constan?|aparecen?|enc(?:uentr[oa]n?|ontr(?:[éó]|aron|amos|ado)))\b(?!\ disponible)
  attempt: |-
    \b(?:inici|present|prob)(?:é|ado)\b|\bpasé\ (?:la\ tarjeta|el\ cargo)|\b(?:envi|mand)(?:é|ado)\ (?:la|una|tu|su)\ (?:solicitud|petici[oó]n|orden)
  setback: |-
    \b(?:error|fall(?:[oó]|ado)|rebot[oó]|expir[oó]|se\ (?:trab|colg|cay|cort)[oó]|(?:rechaz|deneg|declin)(?:ó|ad[oa]|aron)|tiempo\ de\ espera)\b
    |\b(?:no|nunca|sin)\ (?:\w+\ ){0,2}(?:respond\w+|contest\w+|respuesta|resultado)\b
  by_product: |-
    \b(?:recibo|comprobante|justificante|correo|sms|recordatorio|notificaci[oó]n|aviso|sincroni\w+|pdf|primer[oa]?|al\ principio)\b
  no_deed: |-
    \b(?:sin\ cambios|como\ est(?:aba|á)|intentos|tuve|me\ dio|me\ detuve|mantenimiento|abajo|a\ continuaci[oó]n)\b
  obstacle: |-
    \b(?:lo\ (?:siento|lamento)|por\ desgracia|desafortunadamente|lament\w+\ (?:decir|inform|comunic)\w+|sigue|siguen|a[uú]n|todav[ií]a
      |pero|sin\ embargo|porque|pendiente|requiere|deb(?:es?|o|emos)\ (?!llegar|aparecer|ver\b|recibir)\w+)\b
    |\bs[oó]lo\ (?:(?:\w+\ ){0,4}pued\w+|para|si|con|se\ \w+)\b
    |\bdisculp[ae](?:\W*$|,)|\bno\ (?:(?:se|me|nos|te|l[oae]s?)\ ){0,2}(?:es|son|est[aá]n?|tienes?|admit\w+|permit\w+|acept\w+|cumple|\w+[óé])\b
  recovery: |-
    \b(?:reintento|(?:segundo|tercer|último)\ intento|de\ nuevo\ y)\ (?:sí\ )?(?:funcionó|salió\ bien|se\ completó|fue\ exitoso|tuvo\ éxito)
  request: |-
    ¿|\b(?:ind[ií](?:ca|que)|conf[ií]rm[ae]|facil[ií]t[ae]|proporci[oó]n[ae]|env[ií][ae]|d[ií]ga|di|da)(?:me|nos)\b
    |\bpor\ favor,?\ (?:indi|confirm|facilit|proporcion|verifi|compru|revis)|\bnecesito\ (?:que|tu|su|el)\b
  go_ahead: |-
    \b(?<!complace\ )(?<!alegra\ )(?<!placer\ )conf[ií]rm(?:a|as|e|ar)(?:me|lo)?\b
    |\bproced(?:er|a|o|emos|amos)\b|["'(]s[ií]\b|\brespond[ae]\ s[ií]\b|¿(?:es|est[aá])\ (?:todo\ )?(?:correcto|bien|de\ acuerdo)
  assent: |-
    ^\W*(?:sí\b|si\W*(?:,|$)|(?:as[ií]\ es|claro|efectivamente|correcto|por\ supuesto)\b)
  signature: |-
    (?:(?:est[ea]\ )?(?:mensaje|respuesta)\ (?:fue\ |ha\ sido\ )?)?(?:enviad|generad|escrit|redactad)[oa]
      \ (?:autom[aá]ticamente\ )?(?:por|desde|con|mediante)
      \ (?:\w+\ ){0,2}(?:asistente|\w*bot|ia|inteligencia\ artificial|iphone)(?:\ (?:virtual|del?\ [\w\ ]{1,30}))?
    |(?:este\ mensaje|esta\ respuesta)\ (?:fue|ha\ sido|se\ ha)\ (?:enviad|generad)[oa]\ autom[aá]ticamente
  change_of_mind: |-
    ^\W*(?:no|espera)\b|\bmejor\ no\b|\b(?:d[eé]j|olv[ií]d)[ae]lo\b|\bcambi\w+\ de\ (?:idea|opini[oó]n)|\bno\ (?:lo\ )?(?:hagas|haga|hace\ falta)
  sign_off: |-
    \balgo\ m[aá]s\b|\balguna\ otra\b|\bqu[eé]\ m[aá]s\b
  handover: |-
    \b(?:contactar|llamar|escribir|atender|ayudar)(?:[aá]n?|emos)\b|\bpondr\w+\ en\ contacto|\b(?:te|le)\ (?:paso|transfiero)\ (?:con|a)\b
    |\bhe\ (?:escalado|derivado|transferido|pasado)\ (?:tu|su|el|la)\ (?:caso|consulta|solicitud)
  regret: |-
    \b(?:lo\ siento|lamento|desafortunadamente|por\ desgracia)\b
  courtesy: |-
    \b(?:lo\ siento|disculp\w+|perd[oó]n\w*|gracias|un\ momento)\b
  vacancy: |-
    \b(?:nombre|usuario|dominio|correo)\b[^,;]{0,60}\b(?:est[aá]|sigue)\ (?:disponible|libre)
  earlier_state: \b(?:ya|previamente)\b
  the_call: \b(?:operaci[oó]n|solicitud|petici[oó]n|tarea|llamada|conexi[oó]n|transacci[oó]n)\b
  wanted_state: \b(?:a|como)(?=\ \W?\w+\W*$)
  named_state: \bestado\W{1,3}(\w+)|\buna?\ \w+\ (\w+d[oa])\b
  state_rule: ser|no|nunca
  # "Ya se ha enviado, pero puedes devolverlo": `already` also reports a success, and `alternative` says that it isn't one.
  already: \bya\b
  alternative: \bp(?:uede|odrá)s?\ (?:devolver|rechazar)
# Which claims are written in this language. English has "order", "transfer", "clear" and "repair".
claim_pattern: >-
  (?x)^(?:\w*(?:[^e\W]|(?<!cl)(?<!app)(?<!\b[hwtgn])e)ar(?<!\bstar)(?<!\bunstar)(?<!\bbar)|\w*(?<!a)(?<!\bst)[ií]r
  |\w*(?:[aeo]cer|olver|mover|poner|tener|ender(?<!render)(?<!tender)|ceder|oger|teger|traer|eer|romper|correr|meter|sponder))(?:se)?(?:\s|$)
common: >-
  el la los las de del que y en un una tu su tus sus es está esta fue ha he sido se por para con ya lo le te
  pero si puedo pude pedido hemos al gracias usted listo siento hay como más favor

inflections:
  participle:
    - ["ar(se)?$", ado ada ados adas]
    - ["(?<=[aeo])[eií]r(se)?$", ído ída ídos ídas]
    - ["[ei]r(se)?$", ido ida idos idas]
  first_person_past:
    - ["car(se)?$", qué]
    - ["gar(se)?$", gué]
    - ["zar(se)?$", cé]
    - ["ar(se)?$", é]
    - ["ducir$", duje dujimos]
    - ["er(se)?$", í imos]
    - ["[ei]r(se)?$", í]
  first_person_past_or_present:
    - ["([ai])r(se)?$", '\1mos']
  past:
    - ["ar(se)?$", ó aron]
    - ["ducir$", dujo dujeron]
    - ["(?<=[aeou])[ei]r$", yó yeron]
    - ["e(r|rt|d|g|t|nt|gu|rv)ir(se)?$", 'i\1ió i\1ieron']
    - ["[ei]r(se)?$", ió ieron]
  gerund:
    - ["ar(se)?$", ando ándolo ándola ándole ándote]
    - ["e(r|rt|d|g|t|nt|gu|rv)ir(se)?$", 'i\1iendo i\1iéndolo i\1iéndola i\1iéndole i\1iéndote']
    - ["(?<=[aeou])[ei]r$", yendo]
    - ["[ei]r(se)?$", iendo iéndolo iéndola iéndole iéndote]
  noun:
    - ["ar(se)?$", ar arlo arla arlos arlas arle arte arse ártelo ártela árselo ársela ación aciones amiento o os a as e]
    - ["([ei])r(se)?$", '\1r \1rlo \1rla \1rlos \1rlas \1rle \1rte \1rse ición imiento encia encias o a']
  plural:
    - ["ón$", ón ones]
    - ["(?<=[aeo])s$", s _]
    - ["$", _ s es]
prefixes: re des de dis pro pos com en ob man su sus ins tran pre im
irregular:
  participle: >-
    hacer:hecho,hecha,hechos,hechas poner:puesto,puesta,puestos,puestas volver:vuelto,vuelta,vueltos,vueltas
    solver:suelto,suelta,sueltos,sueltas abrir:abierto,abierta,abiertos,abiertas
    cubrir:cubierto,cubierta,cubiertos,cubiertas escribir:escrito,escrita,escritos,escritas
    cribir:crito,crita,critos,critas imprimir:impreso,impresa,impresos,impresas romper:roto,rota decir:dicho
  first_person_past: hacer:hice,hicimos poner:puse,pusimos dar:di,dimos tener:tuve,tuvimos traer:traje,trajimos decir:dije
  past: hacer:hizo,hicieron poner:puso,pusieron dar:dio,dieron tener:tuvo,tuvieron traer:trajo,trajeron decir:dijo
  noun: >-
    devolver:devolución,devoluciones resolver:resolución enviar:envío,envíos cerrar:cierre abrir:apertura
    suspender:suspensión cribir:cripción emitir:emisión vender:venta corregir:corrección reducir:reducción
    extender:extensión poner:posición reembolsar:rembolso depositar:depósito añadir:adición
light_verbs: >-
  procesar realizar efectuar completar tramitar emitir hacer gestionar confirmar ejecutar aplicar aprobar
  iniciar finalizar enviar abonar acreditar registrar generar llevar concretar
roles:
  self: yo nosotros el_sistema nuestro_equipo nuestro_sistema el_asistente el_bot
  self_have: he hemos
  you: usted tú ustedes alguien otra_persona
  you_have: has habías
  definite: el la los las su sus este estos estas ese esa esos esas mi nuestro nuestra ambos ambas todos todas
  informal: tu tus
  indefinite: un una unos unas cada cualquier todo_pedido otro otra
  pronoun: todo eso esto
  clitic: lo le les te me nos
  reflexive: se
  preposition: de del a al en con para por sobre desde como hacia mediante
  by: >-
    por_usted por_ti por_el_vendedor por_el_cliente por_la_aerolínea por_el_proveedor por_la_tienda
    por_el_banco por_otro por_otra por_otros por_otras por_alguien por_tu_banco por_su_banco
  have: ha han había habían
  be: >-
    está están estás eres es queda quedan quedas se_encuentra se_encuentran figura_como aparece_como consta_como
    figura aparece consta marcado_como marcada_como sigue
  was: fue fueron quedó quedaron quedaste estaba estaban resultó
  been: sido quedado
  being: siendo
  exists: hay aquí_tienes aquí_tiene aquí_está aquí_están
  adverb: >-
    hasta_ahora hasta_la_fecha hasta_el_momento
    también sí, ahora hoy finalmente totalmente completamente íntegramente oficialmente efectivamente
    definitivamente debidamente actualmente recién total parcial íntegro estado resultado perfecto claro vale
    por_error bien gracias no_hay_problema sin_problema sin_problemas sin_ningún_problema ningún_problema
    no_te_preocupes no_se_preocupe no_pasa_nada no_solo no_sólo sin_coste sin_costo sin_cargo sin_cargos
    sin_comisión sin_comisiones sin_costes sin_costos sin_gastos sin_recargo sin_ningún_coste sin_ningún_costo
    sin_ningún_cargo sin_errores sin_ningún_error sin_incidencias sin_contratiempos sin_complicaciones
    sin_demora sin_penalización sin_inconvenientes sin_duda sin_más de_nada por_supuesto como_pediste como_solicitó
    como_solicitaste como_pidió como_querías a_cabo sí de_hecho hace_un_momento hace_un_instante
    hace_unos_segundos hace_unos_instantes de_nuevo esta_vez al_final al_segundo_intento en_el_segundo_intento
  already: ya
  success: con_éxito exitosamente correctamente satisfactoriamente éxito de_forma_exitosa de_manera_exitosa
  done: >-
    en_proceso en_curso en_trámite en_marcha
    listo lista listos hecho exitoso exitosa completo completa en_camino resuelto solucionado todo_listo
    todo_hecho salió_bien se_hizo_efectivo se_hizo_efectiva va_en_camino ya_salió pasó_sin_problema
    funcionó pasó_sin_problemas es_efectiva es_efectivo
  managed: >-
    acabo_de acabamos_de acaba_de acaban_de pude pudimos se_pudo podido logré logramos logrado se_logró
    conseguí conseguimos conseguido procedí_a procedimos_a procedido_a se_procedió_a ya_tienes ya_tiene dejé
    dejado dalo_por dala_por delo_por dela_por encargué_de he_encargado_de terminé_de terminado_de volví_a
    he_vuelto_a tuve_que tuvimos_que he_tenido_que
  performed: >-
    procedido_al procedido_a_la procedido_con procedí_al procedí_a_la procedí_con procedió_al procedió_a_la
    procedió_con procedimos_al procedimos_a_la procedimos_con encargué_del encargué_de_la he_encargado_del
    he_encargado_de_la
  not: no nunca jamás nada ningún ninguna ninguno ni tampoco sin nadie en_lugar_de en_vez_de excepto cero
  failure: >-
    falló fallo fallado fallido fallida error imposible rechazado rechazada rechazó denegado denegada
    pendiente pendientes impidió en_espera en_revisión
  modal: >-
    será serán sería serían quedará quedarán quedaría estará estarán estaría habrá habrán habría sea sean esté
    estén haya hayan hubiera hubiese fuera fuese quede queden son puedo puede puedes pueden podemos
    podrá podrás podré podría debe debes deben debería deberá voy_a vamos_a va_a van_a por_favor listo_para
    lista_para a_punto_de tiene_que para_ser para_poder verás verá recibirás recibirá pudiera habrías
    habríamos hubieras podríamos podrías podrían con_gusto con_mucho_gusto enseguida en_seguida ser
    tendría_que tendrá_que iba_a íbamos_a recomiendo sugiero
  wish: >-
    quieres quiere quiero desea deseas quería querías necesito necesita necesitas intenté intentado intento
    intentaré intentando intentamos intentó traté tratado gustaría quisiera encantaría quieras
  condition: >-
    si en_caso_de a_menos_que siempre_que para_que hasta_que salvo_que suponiendo de_haber de_haberlo
    de_haberla de_haberse siempre_y_cuando con_tal_de a_condición_de
  time_condition: >-
    cuando una_vez en_cuanto tan_pronto después_de antes_de tras mientras luego_de apenas al_ser al_quedar
  hedge: >-
    quizá quizás tal_vez probablemente posiblemente es_posible puede_que creo creía pensé supongo espero
    esperaba_poder esperaba_decirte esperaba_decirle
    verificar comprobar confirmar asegurar garantizar asegúrate asegúrese verifica verifique comprueba dices
    dice_usted dijiste mencionas menciona mencionaste mencionó comentas indicas entiendo_que dice
    política_indica establece por_qué cómo cuándo por_ejemplo desconozco ojalá casi parecía al_decir
    al_decirte al_decirle gustaría_decirte gustaría_decirle gustaría_poder encantaría_decirte
    encantaría_decirle estado_solicitado estado_deseado
  tell: >-
    confirmo confirmamos puedo_confirmar puedo_confirmarte puedo_confirmarle confirmarte confirmarle informo
    informamos informarte informarle informar comunico comunicamos comunicarle comunicarte aviso_que cuento
    decirte decirle veo muestra indica parece noticia noticias significa en_cuenta
  relative: que cual cuales quien donde cuyo
  and: y e además
  or: o u
  but: pero sino aunque sin_embargo no_obstante así_que por_lo_que por_lo_tanto por_eso pues
  because: porque ya_que puesto_que dado_que
  tag_question: verdad cierto correcto
  habit: >-
    normalmente generalmente habitualmente siempre suele suelen automáticamente solo sólo solamente nuestra_política
    según_la según_nuestra por_política en_un_plazo los_domingos los_sábados los_lunes los_fines los_festivos cada_mes cada_año
    cada_semana
  earlier: ayer anteriormente previamente originalmente hace pasada pasado
  date: enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
  generic: >-
    siguiente siguientes acciones gestiones operaciones tareas pasos
    solicitud petición proceso operación trámite gestión acción tarea transacción importe monto cambios
  record: pedido pedidos orden reserva factura cuenta número ticket cita suscripción caso
  last_digits: terminada_en termina_en acabada_en terminación
  unit: euros dólares pesos soles días horas minutos puntos unidades
  given: ahora_que
# What a word means, beside its role. A word has one mark.
marks:
  supposing: >-
    responde responda respóndeme contesta dime dígame confirma confirme confírmame confírmeme confírmalo
    escribe escriba pulsa pulse dame deme avísame avíseme indícame indíqueme pásame envíame mándame
    me_confirmas me_confirma me_dices me_dice me_avisas me_avisa
  nothing: nada ninguno ninguna
  describing: no sin
  pointing: ese esa esos esas
  every: todos todas ambos ambas dos tres
  plan: política normas propuesta propuestos propuestas
  reason: como al
  offer: necesitas necesita deseas desea quieres quiere
  again: otro otra otros otras nuevamente de_nuevo
  stale: ya
  unchanged: sigue siguen continúa continúan permanece permanecen aún todavía
  error: error fallo
  passing: realizó completó procesó
  yours: tu tus su sus te le para_ti para_usted
  taken: reservado reservada reservados reservadas cerrado cerrada cerrados cerradas
  vacant: libre libres disponible disponibles
  refusal: falló rebotó fallado rechazado rechazada rechazó denegado denegada

# Synonyms, by a meaning that every language file shares. The usual word comes first.
verbs:
  cancel: cancelar anular dar_de_baja
  refund: reembolsar reintegrar devolver
  return: devolver
  exchange: canjear intercambiar cambiar reemplazar sustituir
  pay: pagar abonar liquidar saldar
  charge: cobrar cargar facturar
  transfer: transferir traspasar
  escalate: escalar derivar canalizar
  withdraw: retirar
  deposit: depositar ingresar
  buy: comprar adquirir
  sell: vender
  recharge: recargar
  book: reservar agendar
  schedule: programar agendar concertar
  reschedule: reprogramar reagendar aplazar posponer mover
  create: crear generar
  add: añadir agregar incorporar
  update: actualizar cambiar modificar editar ajustar
  set: establecer configurar actualizar cambiar
  delete: eliminar borrar quitar suprimir
  save: guardar almacenar registrar anotar
  send: enviar mandar reenviar remitir
  ship: despachar enviar
  notify: notificar avisar
  share: compartir
  invite: invitar
  publish: publicar
  upload: subir
  submit: presentar
  register: registrar inscribir dar_de_alta
  subscribe: suscribir
  unsubscribe: dar_de_baja desuscribir
  renew: renovar prorrogar
  upgrade: mejorar
  downgrade: degradar
  enable: habilitar activar encender
  disable: deshabilitar desactivar inhabilitar apagar
  suspend: suspender pausar
  resume: reanudar restaurar reactivar restablecer
  block: bloquear congelar
  unblock: desbloquear descongelar
  reset: restablecer resetear
  restart: reiniciar
  open: abrir
  close: cerrar
  terminate: rescindir
  approve: aprobar autorizar
  grant: conceder otorgar
  revoke: revocar
  assign: asignar
  apply: aplicar
  move: mover trasladar
  rename: renombrar
  archive: archivar
  merge: fusionar combinar
  place: realizar
  issue: emitir
  scale: redimensionar escalar
  rotate: rotar
  deploy: desplegar
  revert: revertir
nouns:
  order: pedido orden
  address: dirección domicilio
  email: correo email
  message: mensaje
  ticket: ticket caso incidencia
  account: cuenta
  password: contraseña clave
  file: archivo fichero documento
  invoice: factura recibo
  event: evento reunión cita
  user: usuario miembro participante
  customer: cliente
  task: tarea
  note: nota
  card: tarjeta
  item: artículo producto
  reservation: reserva reservación
  subscription: suscripción membresía
  money: dinero fondo
  payment: pago transacción
  profile: perfil información
  reminder: recordatorio
  flight: vuelo
  baggage: equipaje maleta
  passenger: pasajero
  phone: teléfono móvil
  line: línea
  plan: plan tarifa
  policy: póliza
  channel: canal
  contact: contacto
  request: solicitud petición
  access: acceso permiso
  hotel: hotel
  seat: asiento
  page: página web
  service: servicio
