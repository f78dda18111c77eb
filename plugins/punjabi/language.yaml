# Punjabi in Gurmukhi. Model-written from knowledge of the grammar; no word was taken from a corpus.
code: pa
name: Punjabi
description: Gurmukhi spelling variants, inflection and verb groups; BIS and UPOS (model-written)

tagsets:
  # BIS, with the four adverb classes and the date, time and number tags that Kaur and Jain add to it.
  # Their paper does not name those last three, so the names are ours.
  # UPOS follows the Punjabi treebank PunTB: negation is ADV, ਕੇ is AUX, and "here" and "how" are PRON.
  bis:
    N_NN: {upos: NOUN, description: common noun}
    N_NNP: {upos: PROPN, description: proper noun}
    N_NST: {upos: ADP, description: noun of place or time that serves as a postposition}
    PR_PRP: {upos: PRON, description: personal pronoun}
    PR_PRF: {upos: PRON, description: reflexive pronoun}
    PR_PRL: {upos: PRON, description: relative pronoun}
    PR_PRC: {upos: PRON, description: reciprocal pronoun}
    PR_PRQ: {upos: PRON, description: interrogative pronoun}
    PR_PRI: {upos: PRON, description: indefinite pronoun}
    DM_DMD: {upos: DET, description: demonstrative}
    DM_DMR: {upos: DET, description: relative determiner}
    DM_DMQ: {upos: DET, description: interrogative determiner}
    DM_DMI: {upos: DET, description: indefinite determiner}
    V_VM: {upos: VERB, description: main verb as a bare root}
    V_VM_VF: {upos: VERB, description: finite verb}
    V_VM_VNF: {upos: VERB, description: non-finite verb}
    V_VM_VINF: {upos: VERB, description: infinitive}
    V_VM_VNG: {upos: VERB, description: gerund}
    V_VAUX: {upos: AUX, description: auxiliary or copula}
    JJ: {upos: ADJ, description: adjective}
    RB: {upos: ADV, description: adverb}
    RB_AMN: {upos: ADV, description: adverb of manner}
    RB_ALC: {upos: ADV, description: adverb of location}
    RB_TIME: {upos: ADV, description: adverb of time}
    RB_Q: {upos: ADV, description: adverb of quantity}
    RB_ALC.pronominal: {upos: PRON}
    RB_AMN.pronominal: {upos: PRON}
    PSP: {upos: ADP, description: postposition}
    CC_CCD: {upos: CCONJ, description: coordinating conjunction}
    CC_CCS: {upos: SCONJ, description: subordinating conjunction}
    RP_RPD: {upos: PART, description: particle}
    RP_INJ: {upos: INTJ, description: interjection}
    RP_INTF: {upos: ADV, description: intensifier}
    RP_NEG: {upos: ADV, description: negation}
    QT_QTF: {upos: DET, description: quantifier}
    QT_QTC: {upos: NUM, description: cardinal in words}
    QT_QTO: {upos: ADJ, description: ordinal}
    QT_NUMBER: {upos: NUM, description: number in figures}
    QT_DATE: {upos: NUM, description: date in figures}
    QT_TIME: {upos: NUM, description: time of day in figures}
    RD_RDF: {upos: X, description: foreign word}
    RD_SYM: {upos: SYM, description: symbol}
    RD_PUNC: {upos: PUNCT, description: punctuation}
    RD_ECH: {upos: X, description: echo word}
    RD_UNK: {upos: X, description: unknown}
default_tagset: upos

# Writers differ over the three small marks, so words are compared without them. That also merges a few
# true pairs, such as ਦਸ "ten" and ਦੱਸ "tell", which rules.txt tells apart.
normalise:
  "\u0A3C": ""        # nukta: ਜ਼ਿਲ੍ਹਾ = ਜਿਲ੍ਹਾ
  "\u0A71": ""        # addak: ਵਿੱਚ = ਵਿਚ
  "\u0A70": "\u0A02"  # tippi is bindi: ਨੂੰ = ਨੂਂ
  ੜ੍ਹ: ੜ                # the subjoined ha marks only a tone: ਪੜ੍ਹ = ਪੜ
  # Vowels typed as a bearer and a sign
  ਅਾ: ਆ
  ਅੈ: ਐ
  ਅੌ: ਔ
  ੲਿ: ਇ
  ੲੀ: ਈ
  ੲੇ: ਏ
  ੳੁ: ਉ
  ੳੂ: ਊ
  ’: "'"
  ‘: "'"

abbreviations: [ਡਾ., ਪ੍ਰੋ., ਸ., ਸ੍ਰ., ਸ੍ਰੀ., ਪ੍ਰਿੰ., ਇੰਜ., ਮਾ., ਸਵ., ਰੁ., ਨੰ., ਈ., ਈ.ਪੂ., ਕਿ.ਮੀ., ਕਿ.ਗ੍ਰਾ., ਲਿਮ.,
  # The names of Latin letters, as initials, but for those that are also words to end a sentence with
  ਬੀ., ਡੀ., ਐਫ., ਐਚ., ਜੇ., ਐਲ., ਐਮ., ਐਨ., ਆਰ., ਐਸ., ਟੀ., ਯੂ.]

patterns:
  '[%‰$₹€£+=<>@#&^~©°×÷ੴ]+': RD_SYM
  '[\p{P}\p{S}]+': RD_PUNC
  '\d{1,2}[./-]\d{1,2}[./-](\d{4}|\d{2})|\d{4}-\d{2}-\d{2}': QT_DATE
  '\d{1,2}(:\d{2}){1,2}': QT_TIME
  '\d+-?(ਵਾਂ|ਵੀਂ|ਵੇਂ|ਵੀ)': QT_QTO
  '\d+([.,/:–-]\d+)*%?': QT_NUMBER
  '[A-Za-z][A-Za-z0-9.-]*': RD_RDF

guess: [N_NN, N_NNP, JJ, V_VM.guessed-]
shortest_stem: 3
