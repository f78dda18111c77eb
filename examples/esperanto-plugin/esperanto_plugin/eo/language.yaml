code: eo
name: Esperanto
description: A small, model-written example
normalise: {cx: ĉ, gx: ĝ, hx: ĥ, jx: ĵ, sx: ŝ, ux: ŭ}
abbreviations: [ktp., k.t.p.]
patterns:
  '\d+': NUM
  '\p{P}+': PUNCT
guess: [PROPN, X.root-]
