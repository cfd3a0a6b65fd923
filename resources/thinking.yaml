# The efforts of each kind of model, from the least to the most. A catalogue row's `thinking` names its kind.
#
# name      as the window and the command line show it
# writes    the tokens of a typical reply, thinking included, for each use
# reported  the uses whose length someone has reported; the others are guesses
# loss      points of ability below the model's published scores, which are at its highest effort. For gpt-oss, Qwen3.8
#           and the switch it is the median that `python -m tests.fit.ability_fit` prints; the others are taken from those
# spread    the standard deviation of that loss
# default   the effort of a server that is given no flags
# thinks    false turns thinking off with --reasoning
# level     the value of the chat template's `variable`, which is reasoning_effort unless it is given

none:
  - {name: none, writes: &plain {agent: 250, chat: 400, documents: 450}, default: true, thinks: false}

always:
  - &on {name: "on", writes: &thinking {agent: 600, chat: 1100, documents: 1200}, default: true}

switch:
  - {name: "off", writes: *plain, loss: 10, spread: 6, thinks: false}
  - *on

# An owner's 20 DeepSWE tasks with a terser fine-tune of the 27B took 670, 620 and 710 tokens a step at low, medium and
# xhigh. Its makers state that the original writes about 1.55 times as much at xhigh. Chat and documents follow another
# owner's times, in which medium took about 2.7 times as long as no thinking, and xhigh about 7 times.
qwen3.8:
  - &off {name: "off", writes: *plain, loss: 21, spread: 8, thinks: false}
  - {name: low, level: low, writes: {agent: 670, chat: 1000, documents: 1100}, reported: [agent], loss: 8, spread: 3}
  - {name: medium, level: medium, writes: {agent: 620, chat: 1100, documents: 1200}, reported: [agent], loss: 7, spread: 3}
  - {name: xhigh, level: xhigh, writes: &long {agent: 1100, chat: 2800, documents: 3000}, reported: [agent], default: true}

gpt-oss:
  - {name: low, level: low, writes: &brief {agent: 300, chat: 500, documents: 550}, loss: 15, spread: 4}
  - {name: medium, level: medium, writes: &fair {agent: 450, chat: 800, documents: 900}, loss: 6, spread: 3, default: true}
  - {name: high, level: high, writes: *long}

inkling:
  - {name: low, level: low, writes: *brief, loss: 15, spread: 6}
  - {name: medium, level: medium, writes: *thinking, loss: 7, spread: 4}
  - {name: high, level: high, writes: *long, default: true}

muse:
  - {name: low, level: low, variable: reasoning_strength, writes: *brief, loss: 15, spread: 6}
  - {name: medium, level: medium, variable: reasoning_strength, writes: *fair, loss: 7, spread: 4}
  - {name: high, level: high, variable: reasoning_strength, writes: *thinking, default: true}

glm5:
  - {name: low, level: low, writes: *brief, loss: 15, spread: 6}
  - {name: high, level: high, writes: *thinking, loss: 7, spread: 4}
  - {name: max, level: max, writes: *long, default: true}

deepseek4:
  - *off
  - {name: low, level: low, writes: *thinking, loss: 7, spread: 4, default: true}
  - {name: max, level: max, writes: *long}
