# Assamese. Model-written from knowledge of the grammar; no word was taken from a corpus.
code: as
name: Assamese
description: Classifier, case and verb suffixes, Bengali look-alike letters, unknown names; BIS (model-written)

tagsets:
  bis:
    N_NN: {upos: NOUN, description: common noun}
    N_NNP: {upos: PROPN, description: proper noun}
    N_NNV: {upos: NOUN, description: verbal noun}
    N_NST: {upos: ADV, description: noun of place or time}
    PR_PRP: {upos: PRON, description: personal pronoun}
    PR_PRF: {upos: PRON, description: reflexive pronoun}
    PR_PRL: {upos: PRON, description: relative pronoun}
    PR_PRC: {upos: PRON, description: reciprocal pronoun}
    PR_PRQ: {upos: PRON, description: question word}
    PR_PRI: {upos: PRON, description: indefinite pronoun}
    DM_DMD: {upos: DET, description: demonstrative}
    DM_DMR: {upos: DET, description: relative determiner}
    DM_DMQ: {upos: DET, description: interrogative determiner}
    V_VM: {upos: VERB, description: main verb}
    V_VAUX: {upos: AUX, description: auxiliary or copula}
    JJ: {upos: ADJ, description: adjective}
    RB: {upos: ADV, description: adverb}
    PSP: {upos: ADP, description: postposition}
    CC_CCD: {upos: CCONJ, description: coordinating conjunction}
    CC_CCS: {upos: SCONJ, description: subordinating conjunction}
    RP_RPD: {upos: PART, description: particle}
    RP_INJ: {upos: INTJ, description: interjection}
    RP_INTF: {upos: ADV, description: intensifier}
    RP_NEG: {upos: PART, description: negation}
    QT_QTF: {upos: DET, description: quantifier}
    QT_QTC: {upos: NUM, description: cardinal}
    QT_QTO: {upos: ADJ, description: ordinal}
    RD_RDF: {upos: X, description: foreign word}
    RD_SYM: {upos: SYM, description: symbol}
    RD_PUNC: {upos: PUNCT, description: punctuation}
    RD_ECH: {upos: X, description: echo word}
    RD_UNK: {upos: X, description: unknown}

normalise:
  # Bengali keyboards lack the two Assamese letters, and give their look-alikes.
  র: ৰ
  োবা: োৱা         # ব is a letter of its own, so it is read as ৱ only in the endings where that is the rule
  ুবা: ুৱা
  "ব\u09BC": ৰ     # the Bengali ra, typed as ba with a dot
  অা: আ
  ৷: ।             # a currency sign that looks like the danda
  # The apostrophe marks a close o. It tells words apart, as in ক'লা "black" and কলা "art", so it stays.
  # The lists give both ' and ’: merging the two made trained models worse on the AsPoS development data.
  ʼ: ’

abbreviations: [ড., ডা., মো., প্ৰা., লি., কি.মি., ছে.মি., কি.গ্ৰা., খ্ৰী., খ্ৰী.পূ., নং.]

patterns:
  '[%‰$₹€£+=<>@#&^~©°×÷]+': RD_SYM
  '[\p{P}\p{S}]+': RD_PUNC
  '\d+(ম|য়|ৰ্থ|ষ্ঠ|শ|তম)': QT_QTO
  '\d+([.,:/-]\d+)*[\p{Bengali}%]*': QT_QTC
  '[A-Za-z][A-Za-z0-9.-]*': RD_RDF

guess: [N_NN, N_NNP, JJ, V_VM.perfect-, V_VM.tense-]
shortest_stem: 3
