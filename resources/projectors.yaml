# The image for which llama.cpp reserves a projector's compute buffer, by projector type. A type that is not listed
# reserves for the image size in its header. From `clip_model_loader::load_hparams` in tools/mtmd/clip.cpp.
#
# tokens   the image's tokens
# merge    patches along each side of a token, unless the header says

deepseek4v: {tokens: 256, merge: 2}
dots3note_v: {tokens: 2116, merge: 2}
dots_ocr: {tokens: 2116, merge: 2}
exaone4_5: {tokens: 2116, merge: 2}
gemma4uv: {tokens: 256, merge: 1}
gemma4v: {tokens: 256, merge: 3}
glm4v: {tokens: 2116, merge: 2}
glm5v: {tokens: 2116, merge: 2}
hunyuanocr: {tokens: 784, merge: 2}
hunyuanvl: {tokens: 1024, merge: 2}
kimik25: {tokens: 4096, merge: 2}
kimivl: {tokens: 256, merge: 2}
lfm2: {tokens: 256, merge: 2}
lightonocr: {tokens: 256, merge: 1}
ling3vl: {tokens: 2116, merge: 2}
mimovl: {tokens: 2116, merge: 2}
minimax_m3: {tokens: 256, merge: 2}
muse-glimmer: {tokens: 1024, merge: 2}
paddleocr: {tokens: 784, merge: 2}
phi4: {tokens: 256, merge: 1}
pixtral: {tokens: 256, merge: 1}
qwen2.5o: {tokens: 2116, merge: 2}
qwen2.5vl_merger: {tokens: 2116, merge: 2}
qwen2vl_merger: {tokens: 2116, merge: 2}
qwen3vl_merger: {tokens: 2116, merge: 2}
youtuvl: {tokens: 256, merge: 2}
