# Khasi. Model-written from knowledge of the grammar and from the paper that the tagset comes from;
# no word was taken from a corpus.
code: kha
name: Khasi
description: Chained prefixes, contractions and spelling variants; the KPOST tagset and BIS (model-written)

tagsets:
  # The tags of the Khasi Brill tagger, KPOST, and of the corpus of Warjri and colleagues.
  kpost:
    CMN: {upos: NOUN, bis: N_NN, description: common noun}
    ABN: {upos: NOUN, bis: N_NN, description: abstract noun}
    CLN: {upos: NOUN, bis: N_NN, description: collective noun}
    MTN: {upos: NOUN, bis: N_NN, description: material noun}
    PPN: {upos: PROPN, bis: N_NNP, description: proper noun}
    1PSG: {upos: PRON, bis: PR_PRP, description: first person singular}
    1PPG: {upos: PRON, bis: PR_PRP, description: first person plural}
    2PG: {upos: PRON, bis: PR_PRP, description: "second person, common gender"}
    2PM: {upos: PRON, bis: PR_PRP, description: "second person, masculine"}
    2PF: {upos: PRON, bis: PR_PRP, description: "second person, feminine"}
    3PSM: {upos: PRON, bis: PR_PRP, description: "third person singular, masculine; also the article"}
    3PSF: {upos: PRON, bis: PR_PRP, description: "third person singular, feminine; also the article"}
    3PSG: {upos: PRON, bis: PR_PRP, description: "third person singular, common gender; also the article"}
    3PPG: {upos: PRON, bis: PR_PRP, description: third person plural; also the article}
    POP: {upos: ADP, bis: IN, description: possessive}
    DMP: {upos: DET, bis: DM_DMD, description: demonstrative}
    RFP: {upos: PRON, bis: PR_PRF, description: reflexive pronoun}
    RLP: {upos: PRON, bis: PR_PRL, description: relative pronoun}
    INP: {upos: PRON, bis: PR_PRQ, description: interrogative pronoun}
    TRV: {upos: VERB, bis: V_VM, description: transitive verb}
    ITV: {upos: VERB, bis: V_VM, description: intransitive verb}
    DTV: {upos: VERB, bis: V_VM, description: ditransitive verb}
    CAV: {upos: VERB, bis: V_VM, description: causative verb}
    CO: {upos: AUX, bis: V_VAUX, description: copula}
    MOD: {upos: AUX, bis: V_VAUX, description: modal}
    VST: {upos: AUX, bis: V_VAUX, description: past tense marker}
    VSP: {upos: AUX, bis: V_VAUX, description: perfective marker}
    VPP: {upos: AUX, bis: V_VAUX, description: progressive marker}
    VFT: {upos: AUX, bis: V_VAUX, description: future tense marker}
    PAV: {upos: AUX, bis: V_VAUX, description: passive marker}
    ADJ: {upos: ADJ, bis: JJ, description: adjective}
    CMA: {upos: ADV, bis: RP_INTF, description: comparative marker}
    SPA: {upos: ADV, bis: RP_INTF, description: superlative marker}
    AD: {upos: ADV, bis: RB, description: adverb}
    ADT: {upos: ADV, bis: RB, description: adverb of time}
    ADP: {upos: ADV, bis: N_NST, description: adverb of place}
    ADD: {upos: ADV, bis: RP_INTF, description: adverb of degree}
    ADF: {upos: ADV, bis: RB, description: adverb of frequency}
    ADM: {upos: ADV, bis: RB, description: adverb of manner}
    IN: {upos: ADP, bis: IN, description: preposition}
    COC: {upos: CCONJ, bis: CC_CCD, description: coordinating conjunction}
    CRC: {upos: CCONJ, bis: CC_CCD, description: correlative conjunction}
    SUC: {upos: SCONJ, bis: CC_CCS, description: subordinating conjunction}
    COM: {upos: SCONJ, bis: CC_CCS, description: complementiser}
    NEG: {upos: PART, bis: RP_NEG, description: negation}
    EM: {upos: PART, bis: RP_RPD, description: emphatic}
    CLF: {upos: NOUN, bis: RP_CL, description: classifier}
    QNT: {upos: DET, bis: QT_QTF, description: quantifier}
    CN: {upos: NUM, bis: QT_QTC, description: cardinal number}
    "ON": {upos: ADJ, bis: QT_QTO, description: ordinal number}
    FR: {upos: X, bis: RD_RDF, description: foreign word}
    SYM: {upos: PUNCT, bis: RD_PUNC, description: symbol or punctuation inside a sentence}
    ".": {upos: PUNCT, bis: RD_PUNC, description: full stop}
    XX: {upos: X, bis: RD_UNK, description: unknown}
  bis:
    N_NN: {upos: NOUN, description: common noun}
    N_NNP: {upos: PROPN, description: proper noun}
    N_NST: {upos: ADV, description: word of place}
    PR_PRP: {upos: PRON, description: personal pronoun or pronominal marker}
    PR_PRF: {upos: PRON, description: reflexive pronoun}
    PR_PRL: {upos: PRON, description: relative pronoun}
    PR_PRQ: {upos: PRON, description: question word}
    DM_DMD: {upos: DET, description: demonstrative}
    V_VM: {upos: VERB, description: main verb}
    V_VAUX: {upos: AUX, description: auxiliary}
    JJ: {upos: ADJ, description: adjective}
    RB: {upos: ADV, description: adverb}
    IN: {upos: ADP, description: preposition}
    CC_CCD: {upos: CCONJ, description: coordinating conjunction}
    CC_CCS: {upos: SCONJ, description: subordinating conjunction}
    RP_RPD: {upos: PART, description: particle}
    RP_CL: {upos: NOUN, description: classifier}
    RP_INTF: {upos: ADV, description: intensifier}
    RP_NEG: {upos: PART, description: negation}
    QT_QTF: {upos: DET, description: quantifier}
    QT_QTC: {upos: NUM, description: cardinal}
    QT_QTO: {upos: ADJ, description: ordinal}
    RD_RDF: {upos: X, description: foreign word}
    RD_PUNC: {upos: PUNCT, description: punctuation}
    RD_UNK: {upos: X, description: unknown}
ignore_tag_case: true

# Newspapers often print the two marked letters plain.
normalise:
  ï: i
  ñ: n
  ’: "'"

abbreviations: [Dr., Mr., Mrs., Prof., Rev., Fr., Sr., St., Smt., Rs., Ltd., No.]

# Clitics that are written as one word with their host.
contractions:
  # The future -n and the negative -m; kam and um stay whole, being also "work" and "water"
  ban: ba n
  ngan: nga n
  ngin: ngi n
  phin: phi n
  un: u n
  kan: ka n
  kin: ki n
  bym: ba ym
  ngam: nga m
  ngim: ngi m
  phim: phi m
  kim: ki m
  # An article or pronoun, then the relativiser ba
  uba: u ba
  kaba: ka ba
  kiba: ki ba
  iba: i ba
  uban: u ba n
  kaban: ka ba n
  kiban: ki ba n
  ubym: u ba ym
  kabym: ka ba ym
  kibym: ki ba ym
  # An article, then wei "one"
  uwei: u wei
  kawei: ka wei
  kiwei: ki wei
  iwei: i wei
  # A preposition or jong "of", then an article or pronoun
  naka: na ka
  naki: na ki
  nau: na u
  haka: ha ka
  haki: ha ki
  hau: ha u
  shaka: sha ka
  shaki: sha ki
  daka: da ka
  daki: da ki
  ïaka: ïa ka
  ïaki: ïa ki
  ïau: ïa u
  ïanga: ïa nga
  ïangi: ïa ngi
  ïaphi: ïa phi
  ïalade: ïa lade
  ïala: ïa la
  jongka: jong ka
  jongki: jong ki
  jongu: jong u
  jongnga: jong nga
  jongngi: jong ngi
  jongphi: jong phi

spaced: [Ri lum, Ri Bhoi, Hynñiew trep, Ri Khasi]

patterns:
  '[\p{P}\p{S}]+': SYM
  '\d+(st|nd|rd|th)': "ON"
  '\d+([.,:/-]\d+)*%?': CN
  '\p{Lu}[\p{Lu}.]+s?': FR                          # initials and acronyms
  '(?i)(?!jing|pyn|nong)[a-z-]*[cfqvxz][a-z-]*': FR.spelling   # letters that the Khasi alphabet lacks

guess: [CMN, TRV, ADJ, AD, ITV, PPN, FR]
shortest_stem: 3
