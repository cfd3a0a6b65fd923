# Public collections that the Sources dialog offers. None is fetched until the user subscribes to it.
- name: club-3090
  location: https://github.com/noonghunna/club-3090
  about: Compose files for one, two and four RTX 3090s, by noonghunna and contributors
- name: windows_llama.cpp
  location: https://github.com/countzero/windows_llama.cpp
  about: Router presets for 16 and 24 GB on Windows, by Finn Kumkar
- name: llm-multi-backend-container
  location: https://github.com/bjodah/llm-multi-backend-container
  about: llama-swap configs from 2 GB upwards, by Björn Dahlgren
- name: llama-swap_homelab
  location: https://github.com/blockfeed/llama-swap_homelab
  about: A llama-swap config for a 24 GB Radeon, by blockfeed
- name: nerdpudding-llama_cpp
  location: https://github.com/nerdpudding/llama_cpp
  about: Large MoE models on an RTX 4090 with an RTX 5070 Ti, by nerdpudding
