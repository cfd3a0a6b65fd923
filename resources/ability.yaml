# The scale of ability. `python -m tests.fit.ability_fit --fit` rewrites the spreads, the toll, and each benchmark's
# centre, slope and noise from `scores.yaml`; the rest is chosen. docs/ability.md gives the method and its error.
#
# uses           the share of each domain in a use
# domain_spreads how far a model's ability in each domain lies from its general ability, as a standard deviation
# maker_spread   the error that the scores which makers report for a model share, likewise
# toll           quant and cache cost `points` times their KL divergence to this `power`, within a factor of `spread`
# benchmarks     a score, as a logit of its share above `chance` if it is in `percent`, is `slope` times the ability
#                above `centre`, give or take `noise`

uses:
  agent: {agentic: 0.8, reasoning: 0.2}
  chat: {reasoning: 0.45, preference: 0.35, instructions: 0.2}
  documents: {long context: 0.4, reasoning: 0.4, instructions: 0.2}

domain_spreads: {agentic: 4.053, reasoning: 3.692, preference: 6.654, instructions: 4.717, long context: 5.091}
maker_spread: 3
toll: {points: {agent: 43.54, chat: 30.79, documents: 30.79}, power: 0.9, spread: 2.702}
benchmarks:
  Arena WebDev: {domain: agentic, centre: -71.78, slope: 9.649, noise: 38.25, percent: false}
  Vals Index: {domain: agentic, centre: 82.24, slope: 0.015, noise: 0.05583}
  Terminal-Bench 4.0 (Vals): {domain: agentic, centre: 112.7, slope: 0.05586, noise: 0.2693}
  Vibe Code Bench (Vals): {domain: agentic, centre: 68.68, slope: 0.06214, noise: 0.3659}
  SWE-bench Verified (Vals): {domain: agentic, centre: 54.56, slope: 0.06762, noise: 0.2926}
  SWE-bench Verified (edmcman): {domain: agentic, centre: 63.79, slope: 0.06601, noise: 0.241}
  SWE-rebench: {domain: agentic, centre: 89.03, slope: 0.05909, noise: 0.2067}
  SWE-bench Pro (Scale): {domain: agentic, centre: 81.06, slope: 0.06643, noise: 0.3396}
  Aider Polyglot: {domain: agentic, centre: 59.56, slope: 0.07916, noise: 0.2695}
  SWE-bench Verified: {domain: agentic, centre: 56.26, slope: 0.06394, noise: 0.2286}
  SWE-bench Pro: {domain: agentic, centre: 73.9, slope: 0.04572, noise: 0.137}
  SWE-bench Multilingual: {domain: agentic, centre: 62.78, slope: 0.06942, noise: 0.2077}
  Terminal-Bench 2.0: {domain: agentic, centre: 73.49, slope: 0.06458, noise: 0.2323}
  Terminal-Bench 2.1: {domain: agentic, centre: 69.99, slope: 0.08711, noise: 0.2391}
  DeepSWE v1.1: {domain: agentic, centre: 83.96, slope: 0.07098, noise: 0.2616}
  NL2Repo: {domain: agentic, centre: 85.78, slope: 0.06154, noise: 0.1755}
  MCP Atlas: {domain: agentic, centre: 60.79, slope: 0.06377, noise: 0.2126}
  Toolathlon Verified: {domain: agentic, centre: 70.74, slope: 0.05831, noise: 0.2257}
  tau2-bench: {domain: instructions, centre: 40.27, slope: 0.03965, noise: 0.3945}
  Epoch Capabilities Index: {domain: reasoning, centre: -220.0, slope: 0.5, noise: 1.84, percent: false}
  GPQA Diamond: {domain: reasoning, centre: 42.33, slope: 0.04972, noise: 0.139, chance: 25.0}
  HLE: {domain: reasoning, centre: 101.2, slope: 0.04048, noise: 0.1199}
  MMLU-Pro: {domain: reasoning, centre: 7.11, slope: 0.02607, noise: 0.08041, chance: 10.0}
  LiveCodeBench v6: {domain: reasoning, centre: 41.33, slope: 0.04716, noise: 0.2333}
  LiveCodeBench v5: {domain: reasoning, centre: 31.86, slope: 0.03887, noise: 0.1301}
  Arena text: {domain: preference, centre: -392.6, slope: 3.054, noise: 8.0, percent: false}
  IFBench: {domain: instructions, centre: 30.68, slope: 0.02553, noise: 0.1147}
  IFEval: {domain: instructions, centre: -21.08, slope: 0.0276, noise: 0.09802}
  MultiChallenge: {domain: instructions, centre: 57.49, slope: 0.01981, noise: 0.07406}
  LongBench v2: {domain: long context, centre: 74.82, slope: 0.04021, noise: 0.1598, chance: 25.0}
  MRCR v2 128k: {domain: long context, centre: 64.23, slope: 0.04227, noise: 0.1757}
