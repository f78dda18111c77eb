# Telugu. Model-written from knowledge of the grammar; no word was taken from a corpus.
code: te
name: Telugu
description: Stacked case, tense and clitic suffixes, sandhi and compounds; BIS and UPOS; WX (model-written)
wx: tel

tagsets:
  bis:
    N_NN: {upos: NOUN, description: common noun}
    N_NNP: {upos: PROPN, description: proper noun}
    N_NST: {upos: ADV, description: noun of place or time}
    N_NST.noun: {upos: NOUN}
    N_NST.postposition: {upos: ADP}
    PR_PRP: {upos: PRON, description: personal pronoun}
    PR_PRF: {upos: PRON, description: reflexive pronoun}
    PR_PRC: {upos: PRON, description: reciprocal pronoun}
    PR_PRQ: {upos: PRON, description: question word}
    PR_PRQ.adverb: {upos: ADV}
    DM_DMD: {upos: DET, description: demonstrative}
    DM_DMQ: {upos: DET, description: interrogative determiner}
    V_VM: {upos: VERB, description: main verb}
    V_VAUX: {upos: VERB, description: auxiliary written as a separate word}
    JJ: {upos: ADJ, description: adjective}
    RB: {upos: ADV, description: adverb}
    PSP: {upos: ADP, description: postposition}
    CC_CCD: {upos: CCONJ, description: coordinating conjunction}
    CC_CCS: {upos: SCONJ, description: subordinating conjunction}
    CC_CCS_UT: {upos: SCONJ, description: quotative}
    RP_RPD: {upos: PART, description: particle}
    RP_CL: {upos: NOUN, description: classifier}
    RP_INJ: {upos: INTJ, description: interjection}
    RP_INTF: {upos: ADV, description: intensifier}
    RP_NEG: {upos: PART, description: negative particle}
    QT_QTF: {upos: DET, description: quantifier}
    QT_QTF.pronoun: {upos: PRON}
    QT_QTC: {upos: NUM, description: cardinal}
    QT_QTO: {upos: ADJ, description: ordinal}
    RD_RDF: {upos: X, description: foreign word}
    RD_SYM: {upos: SYM, description: symbol}
    RD_PUNC: {upos: PUNCT, description: punctuation}
    RD_ECH: {upos: X, description: echo word}
    RD_UNK: {upos: X, description: unknown}
default_tagset: upos

normalise:
  ఁ: ""        # the half nasal of older print is not pronounced
  ఱ: ర
  ళ్ల: ళ్ళ      # వాళ్లు = వాళ్ళు
  న్త: ంత       # a nasal before a stop is usually written as a ring
  న్ద: ంద
  ణ్డ: ండ
  మ్ప: ంప
  మ్బ: ంబ

abbreviations: [డా., శ్రీ., ప్రొ., చి., రూ., కి.మీ., సెం.మీ., మీ.మీ., కి.గ్రా., క్రీ.శ., క్రీ.పూ., ఉదా., సం., నెం., గం.,
  # The names of Latin letters, as initials
  ఎ., బి., సి., డి., ఇ., ఎఫ్., జి., హెచ్., ఐ., జె., కె., ఎల్., ఎం., ఎమ్., ఎన్., పి., ఆర్., ఎస్., టి., యు., వి., వై.]

patterns:
  '[%‰$₹€£+=<>@#&^|~©°×÷]+': RD_SYM
  '[\p{P}\p{S}]+': RD_PUNC
  '\d+-?(వ|వది|వదిగా|ో)': QT_QTO
  '\d+([.,:/-]\d+)*[\p{Telugu}%.-]*': QT_QTC
  '[A-Za-z][A-Za-z.-]*': RD_RDF

# A verb is guessed only under an ending that few nouns have, and the start of a name under a name's ending.
guess: [N_NN, N_NNP, V_VM.perfect-, V_VM.durative-, V_VM.infinitive-, JJ.bound-, N_NNP.start-]
shortest_stem: 3
