# Graphics cards by generation, with their makers' figures. A laptop's clock depends on its cooling, so its TFLOPS are
# for a usual one.
#
# vendor, backend  who makes them, and the backend that is usual for them
# pcie             the PCIe generation of their link
# int8             how many times faster than FP32 they multiply 8-bit matrices
# cards            name, memory in MiB (about as the driver reports it), memory bandwidth in GB/s, FP32 TFLOPS and PCIe
#                  lanes; then any other names that drivers give it, and its usual backend if that is another.
#                  A GPU with 0 lanes shares the host's RAM, and its memory is a usual allowance.

blackwell:
  vendor: nvidia
  backend: cuda
  pcie: 5
  int8: 8
  cards:
    - [RTX 5090, 32607, 1792, 104.8, 16]
    - [RTX 5090 D, 32607, 1792, 104.8, 16, [RTX 5090D]]
    - [RTX 5090 D v2, 24455, 1344, 104.8, 16]
    - [RTX 5080, 16303, 960, 56.3, 16]
    - [RTX 5070 Ti, 16303, 896, 43.9, 16]
    - [RTX 5070, 12227, 672, 30.9, 16]
    - [RTX 5060 Ti 16GB, 16311, 448, 23.7, 8]
    - [RTX 5060 Ti 8GB, 8151, 448, 23.7, 8]
    - [RTX 5060, 8151, 448, 19.2, 8]
    - [RTX 5050, 8151, 320, 13.2, 8]
    - [RTX 5090 Laptop, 24463, 896, 42, 16]
    - [RTX 5080 Laptop, 16303, 896, 33, 16]
    - [RTX 5070 Ti Laptop, 12227, 672, 25, 16]
    - [RTX 5070 Laptop, 8151, 384, 20, 8]
    - [RTX 5060 Laptop, 8151, 384, 15.5, 8]
    - [RTX 5050 Laptop, 8151, 384, 12, 8]
    - [RTX PRO 6000 Blackwell, 97887, 1792, 125, 16]
    - [RTX PRO 6000 Blackwell Max-Q, 97887, 1792, 110, 16]
    - [RTX PRO 6000 Blackwell Server, 97887, 1597, 120, 16]
    - [RTX PRO 5000 Blackwell, 48935, 1344, 67, 16]
    - [RTX PRO 4500 Blackwell, 32623, 896, 51, 16]
    - [RTX PRO 4000 Blackwell, 24467, 672, 37, 16]
    - [RTX PRO 4000 Blackwell SFF, 24467, 432, 24, 8]
    - [RTX PRO 2000 Blackwell, 16311, 288, 17, 8]
    - [RTX PRO 5000 Blackwell Laptop, 24463, 896, 42, 16]
    - [RTX PRO 4000 Blackwell Laptop, 16303, 896, 33, 16]
    - [RTX PRO 3000 Blackwell Laptop, 12227, 672, 25, 16]
    - [RTX PRO 2000 Blackwell Laptop, 8151, 384, 15, 8]
    - [RTX PRO 1000 Blackwell Laptop, 8151, 384, 11.5, 8]
    - [RTX PRO 500 Blackwell Laptop, 6113, 288, 8, 8]
    - [GB10, 122570, 273, 30, 0, [DGX Spark]]
    - [Thor, 125772, 273, 8, 0]

ada:
  vendor: nvidia
  backend: cuda
  pcie: 4
  int8: 8
  cards:
    - [RTX 4090, 24564, 1008, 82.6, 16]
    - [RTX 4090 D, 24564, 1008, 73.5, 16, [RTX 4090D]]
    - [RTX 4080 SUPER, 16376, 736, 52.2, 16]
    - [RTX 4080, 16376, 717, 48.7, 16]
    - [RTX 4070 Ti SUPER, 16376, 672, 44.1, 16]
    - [RTX 4070 Ti, 12282, 504, 40.1, 16]
    - [RTX 4070 SUPER, 12282, 504, 35.5, 16]
    - [RTX 4070, 12282, 504, 29.1, 16]
    - [RTX 4060 Ti 16GB, 16380, 288, 22.1, 8]
    - [RTX 4060 Ti 8GB, 8188, 288, 22.1, 8]
    - [RTX 4060, 8188, 272, 15.1, 8]
    - [RTX 4090 Laptop, 16376, 576, 39.7, 16]
    - [RTX 4080 Laptop, 12282, 432, 33, 16]
    - [RTX 4070 Laptop, 8188, 256, 20, 8]
    - [RTX 4060 Laptop, 8188, 256, 14.5, 8]
    - [RTX 4050 Laptop, 6141, 192, 12, 8]
    - [RTX 6000 Ada, 49140, 960, 91.1, 16]
    - [RTX 5880 Ada, 49140, 960, 69.3, 16]
    - [RTX 5000 Ada, 32760, 576, 65.3, 16]
    - [RTX 4500 Ada, 24570, 432, 39.6, 16]
    - [RTX 4000 Ada, 20475, 360, 26.7, 16]
    - [RTX 4000 SFF Ada, 20475, 280, 19.2, 16]
    - [RTX 2000 Ada, 16380, 224, 12, 8]
    - [RTX 5000 Ada Laptop, 16376, 576, 39.7, 16]
    - [RTX 4000 Ada Laptop, 12282, 432, 33, 16]
    - [RTX 3500 Ada Laptop, 12282, 432, 23, 16]
    - [RTX 3000 Ada Laptop, 8188, 256, 19.9, 8]
    - [RTX 2000 Ada Laptop, 8188, 256, 14.5, 8]
    - [RTX 1000 Ada Laptop, 6141, 192, 12, 8]
    - [RTX 500 Ada Laptop, 4094, 128, 9, 8]
    - [L40S, 46068, 864, 91.6, 16]
    - [L40, 46068, 864, 90.5, 16]
    - [L20, 46068, 864, 59.8, 16]
    - [L4, 23034, 300, 30.3, 16]

ampere:
  vendor: nvidia
  backend: cuda
  pcie: 4
  int8: 8
  cards:
    - [RTX 3090 Ti, 24564, 1008, 40, 16]
    - [RTX 3090, 24576, 936, 35.6, 16]
    - [RTX 3080 Ti, 12288, 912, 34.1, 16]
    - [RTX 3080 10GB, 10240, 760, 29.8, 16]
    - [RTX 3080 12GB, 12288, 912, 30.6, 16]
    - [RTX 3080 20GB, 20480, 760, 29.8, 16]
    - [RTX 3070 Ti, 8192, 608, 21.7, 16]
    - [RTX 3070, 8192, 448, 20.3, 16]
    - [RTX 3060 Ti, 8192, 448, 16.2, 16]
    - [RTX 3060 12GB, 12288, 360, 12.7, 16]
    - [RTX 3060 8GB, 8192, 240, 12.7, 16]
    - [RTX 3050 8GB, 8192, 224, 9.1, 8]
    - [RTX 3050 6GB, 6144, 168, 6.8, 8]
    - [RTX 3080 Ti Laptop, 16384, 512, 22, 16]
    - [RTX 3080 Laptop, 16384, 448, 19, 16]
    - [RTX 3070 Ti Laptop, 8192, 448, 17, 16]
    - [RTX 3070 Laptop, 8192, 448, 16, 16]
    - [RTX 3060 Laptop, 6144, 336, 11.5, 16]
    - [RTX 3050 Ti Laptop, 4096, 192, 7, 8]
    - [RTX 3050 Laptop, 4096, 192, 5.5, 8]
    - [RTX 3050 6GB Laptop, 6144, 144, 7, 8]
    - [RTX 2050, 4096, 112, 5.1, 8]
    - [MX570, 2048, 96, 4.7, 4]
    - [RTX A6000, 49140, 768, 38.7, 16]
    - [RTX A5500, 24564, 768, 34.1, 16]
    - [RTX A5000, 24564, 768, 27.8, 16]
    - [RTX A4500, 20470, 640, 23.7, 16]
    - [RTX A4000, 16376, 448, 19.2, 16]
    - [RTX A2000, 12282, 288, 8, 16]
    - [RTX A1000, 8188, 192, 6.7, 8]
    - [RTX A400, 4094, 96, 2.7, 8]
    - [RTX A5500 Laptop, 16384, 512, 22, 16]
    - [RTX A5000 Laptop, 16384, 448, 19, 16]
    - [RTX A4500 Laptop, 16384, 512, 17.5, 16]
    - [RTX A4000 Laptop, 8192, 384, 16, 16]
    - [RTX A3000 Laptop, 6144, 264, 11.5, 16]
    - [RTX A3000 12GB Laptop, 12288, 336, 11.8, 16]
    - [RTX A2000 Laptop, 4096, 192, 8, 8]
    - [RTX A1000 Laptop, 4096, 176, 6, 8]
    - [RTX A500 Laptop, 4096, 112, 5, 4]
    - [A40, 46068, 696, 37.4, 16]
    - [A10, 23028, 600, 31.2, 16]
    - [A10G, 23028, 600, 31.5, 16]
    - [A16, 15356, 200, 4.5, 4]
    - [A2, 15356, 200, 4.5, 8]
    - [CMP 90HX, 10240, 760, 21.9, 1]
    - [Orin, 62841, 205, 5.3, 0]

hopper:  # and the other data-centre chips with large tensor cores
  vendor: nvidia
  backend: cuda
  pcie: 4
  int8: 30
  cards:
    - [H200, 143771, 4800, 67, 16]
    - [GH200, 97871, 4000, 67, 16]
    - [H100, 81559, 3350, 67, 16, [H800]]
    - [H100 NVL, 95830, 3900, 60, 16, [H800 NVL]]
    - [H100 PCIe, 81559, 2000, 51, 16, [H800 PCIe]]
    - [H20, 97871, 4000, 20, 16]
    - [B200, 183359, 8000, 75, 16]
    - [A100 80GB, 81920, 1935, 19.5, 16, [A800]]
    - [A100 40GB, 40960, 1555, 19.5, 16, [A800]]
    - [A30, 24576, 933, 10.3, 16]

turing:
  vendor: nvidia
  backend: cuda
  pcie: 3
  int8: 16
  cards:
    - [RTX 2080 Ti, 11264, 616, 13.4, 16]
    - [RTX 2080 SUPER, 8192, 496, 11.2, 16]
    - [RTX 2080, 8192, 448, 10.1, 16]
    - [RTX 2070 SUPER, 8192, 448, 9.1, 16]
    - [RTX 2070, 8192, 448, 7.5, 16]
    - [RTX 2060 SUPER, 8192, 448, 7.2, 16]
    - [RTX 2060 6GB, 6144, 336, 6.5, 16]
    - [RTX 2060 12GB, 12288, 336, 7.2, 16]
    - [RTX 2080 SUPER Laptop, 8192, 448, 9.6, 16]
    - [RTX 2080 Laptop, 8192, 448, 9.4, 16]
    - [RTX 2070 SUPER Laptop, 8192, 448, 7.1, 16]
    - [RTX 2070 Laptop, 8192, 448, 6.6, 16]
    - [RTX 2060 Laptop, 6144, 336, 4.6, 16]
    - [RTX 2080 SUPER Max-Q, 8192, 352, 6, 16]
    - [RTX 2080 Max-Q, 8192, 384, 6.4, 16]
    - [RTX 2070 SUPER Max-Q, 8192, 352, 5.9, 16]
    - [RTX 2070 Max-Q, 8192, 384, 5.5, 16]
    - [RTX 2060 Max-Q, 6144, 264, 4.6, 16]
    - [Quadro RTX 8000, 49152, 672, 16.3, 16]
    - [Quadro RTX 6000, 24576, 672, 16.3, 16]
    - [Quadro RTX 5000, 16384, 448, 11.2, 16]
    - [Quadro RTX 4000, 8192, 416, 7.1, 16]
    - [Quadro RTX 3000, 6144, 336, 5.3, 16]
    - [TITAN RTX, 24576, 672, 16.3, 16]
    - [Tesla T4, 15360, 320, 8.1, 16]
    - [CMP 50HX, 10240, 560, 11.1, 1]
    - [CMP 40HX, 8192, 448, 7.6, 1]
    - [Tesla T10, 16384, 403, 10, 16]

volta:
  vendor: nvidia
  backend: cuda
  pcie: 3
  int8: 8
  cards:
    - [Tesla V100 32GB, 32768, 900, 14.1, 16]
    - [Tesla V100 16GB, 16384, 900, 14.1, 16]
    - [Tesla V100S, 32768, 1134, 16.4, 16]
    - [TITAN V, 12288, 653, 14.9, 16]
    - [Quadro GV100, 32768, 868, 16.7, 16]

pascal:  # and the Turing chips without tensor cores
  vendor: nvidia
  backend: cuda
  pcie: 3
  int8: 4
  cards:
    - [GTX 1660 Ti, 6144, 288, 5.4, 16]
    - [GTX 1660 SUPER, 6144, 336, 5, 16]
    - [GTX 1660, 6144, 192, 5, 16]
    - [GTX 1650 SUPER, 4096, 192, 4.4, 16]
    - [GTX 1650 Ti, 4096, 192, 3, 16]
    - [GTX 1650, 4096, 128, 3, 16]
    - [GTX 1630, 4096, 96, 1.8, 8]
    - [GTX 1660 Ti Laptop, 6144, 288, 4.9, 16]
    - [GTX 1650 Ti Laptop, 4096, 192, 3, 16]
    - [GTX 1650 Laptop, 4096, 128, 3, 16]
    - [T2000, 4096, 128, 3.7, 16]
    - [T1200, 4096, 160, 3.6, 16, [T1200 Laptop]]
    - [T1000, 8192, 160, 2.5, 16]
    - [T600, 4096, 160, 1.7, 16, [T600 Laptop]]
    - [T550, 4096, 96, 3.4, 4, [T550 Laptop]]
    - [T500, 4096, 80, 2.8, 4]
    - [T400, 4096, 80, 1.1, 16]
    - [MX550, 2048, 96, 2.7, 4]
    - [MX450, 2048, 80, 2.8, 4]
    - [GTX 1080 Ti, 11264, 484, 11.3, 16]
    - [GTX 1080, 8192, 320, 8.9, 16, [GTX 1080 Laptop]]
    - [GTX 1070 Ti, 8192, 256, 8.2, 16]
    - [GTX 1070, 8192, 256, 6.5, 16, [GTX 1070 Laptop]]
    - [GTX 1060, 6144, 192, 4.4, 16, [GTX 1060 Laptop]]
    - [GTX 1050 Ti, 4096, 112, 2.1, 16, [GTX 1050 Ti Laptop]]
    - [GTX 1050, 2048, 112, 1.9, 16, [GTX 1050 Laptop]]
    - [GT 1030, 2048, 48, 1.1, 4]
    - [MX350, 2048, 56, 1.9, 4]
    - [MX250, 2048, 48, 1.2, 4, [MX150]]
    - [TITAN Xp, 12288, 548, 12.1, 16]
    - [TITAN X Pascal, 12288, 480, 11, 16]
    - [Tesla P40, 24576, 346, 11.8, 16]
    - [Tesla P4, 7680, 192, 5.5, 16]
    - [Quadro P6000, 24576, 432, 12.6, 16]
    - [Quadro P5000, 16384, 288, 8.9, 16]
    - [Quadro P4000, 8192, 243, 5.3, 16]
    - [Quadro P5200, 16384, 230, 8.9, 16]
    - [Quadro P4200, 8192, 192, 7.6, 16]
    - [Quadro P3200, 6144, 168, 5.5, 16]
    - [Quadro P2200, 5120, 200, 3.8, 16]
    - [Quadro P2000, 5120, 140, 3, 16]
    - [Quadro P1000, 4096, 80, 1.9, 16]
    - [Quadro P620, 2048, 80, 1.4, 16]
    - [P102-100, 10240, 440, 10.8, 1]
    - [P104-100, 8192, 320, 6.7, 1]
    - [P106-100, 6144, 192, 4.4, 4]

gp100:  # Pascal without 8-bit instructions
  vendor: nvidia
  backend: cuda
  pcie: 3
  int8: 2
  cards:
    - [Tesla P100, 16384, 732, 9.3, 16]
    - [Quadro GP100, 16384, 732, 10.3, 16]

maxwell:  # and Kepler
  vendor: nvidia
  backend: cuda
  pcie: 3
  int8: 1
  cards:
    - [GTX TITAN X, 12288, 337, 6.7, 16]
    - [GTX 980 Ti, 6144, 337, 6.1, 16]
    - [GTX 980, 4096, 224, 5, 16]
    - [GTX 970, 4096, 196, 3.9, 16]
    - [GTX 960, 4096, 112, 2.4, 16]
    - [GTX 950, 2048, 106, 1.8, 16]
    - [GTX 750 Ti, 2048, 86, 1.4, 16]
    - [GTX 980M, 8192, 160, 3.5, 16]
    - [GTX 970M, 3072, 120, 2.7, 16]
    - [GTX 960M, 4096, 80, 1.5, 16]
    - [Tesla M40, 24576, 288, 6.8, 16]
    - [Tesla M60, 8192, 160, 4.8, 16]
    - [Tesla M10, 8192, 83, 1.7, 16]
    - [Quadro M6000, 24576, 317, 6.8, 16]
    - [Quadro M5000, 8192, 211, 4.3, 16]
    - [Quadro M4000, 8192, 192, 2.6, 16]
    - [Tesla K80, 11441, 240, 4.1, 16]
    - [Tesla K40, 11441, 288, 5, 16]

rdna4:
  vendor: amd
  backend: rocm
  pcie: 5
  int8: 8
  cards:
    - [Radeon RX 9070 XT, 16304, 640, 48.7, 16]
    - [Radeon RX 9070, 16304, 640, 36.1, 16]
    - [Radeon RX 9070 GRE, 12208, 432, 34.3, 16]
    - [Radeon RX 9060 XT 16GB, 16304, 320, 25.6, 16]
    - [Radeon RX 9060 XT 8GB, 8144, 320, 25.6, 16]
    - [Radeon RX 9060, 8144, 288, 21.4, 16]
    - [Radeon AI PRO R9700, 32624, 640, 47.8, 16]

rdna3:
  vendor: amd
  backend: rocm
  pcie: 4
  int8: 2
  cards:
    - [Radeon RX 7900 XTX, 24560, 960, 61.4, 16]
    - [Radeon RX 7900 XT, 20464, 800, 51.5, 16]
    - [Radeon RX 7900 GRE, 16368, 576, 46, 16]
    - [Radeon RX 7800 XT, 16368, 624, 37.3, 16]
    - [Radeon RX 7700 XT, 12272, 432, 35.2, 16]
    - [Radeon RX 7700, 16368, 624, 25, 16]
    - [Radeon RX 7650 GRE, 8176, 288, 22.1, 8]
    - [Radeon RX 7600 XT, 16368, 288, 22.6, 8]
    - [Radeon RX 7600, 8176, 288, 21.7, 8]
    - [Radeon RX 7900M, 16368, 576, 38.5, 16]
    - [Radeon RX 7800M, 12272, 432, 35.9, 16]
    - [Radeon RX 7700S, 8176, 288, 20.5, 8]
    - [Radeon RX 7600M XT, 8176, 288, 21.4, 8]
    - [Radeon RX 7600M, 8176, 256, 17.3, 8]
    - [Radeon RX 7600S, 8176, 256, 15.7, 8]
    - [Radeon PRO W7900, 49136, 864, 61.3, 16]
    - [Radeon PRO W7800, 32752, 576, 45.2, 16]
    - [Radeon PRO W7800 48GB, 49136, 864, 45.2, 16]
    - [Radeon PRO W7700, 16368, 576, 28.3, 16]
    - [Radeon PRO W7600, 8176, 288, 20, 8]
    - [Radeon PRO W7500, 8176, 173, 12.2, 8]
    - [Radeon PRO V710, 28656, 448, 27.7, 16]
    - [Radeon 8060S, 98304, 256, 29.7, 0, [gfx1151, Strix Halo, Ryzen AI Max 395], vulkan]
    - [Radeon 8050S, 49152, 256, 22.9, 0, [], vulkan]
    - [Radeon 8040S, 16384, 128, 11.5, 0, [], vulkan]
    - [Radeon 890M, 16384, 120, 11.9, 0, [gfx1150], vulkan]
    - [Radeon 880M, 16384, 120, 8.9, 0, [], vulkan]
    - [Radeon 860M, 16384, 120, 6.1, 0, [], vulkan]
    - [Radeon 840M, 8192, 120, 3, 0, [], vulkan]
    - [Radeon 780M, 16384, 90, 8.3, 0, [gfx1103, RADV Phoenix], vulkan]
    - [Radeon 760M, 16384, 90, 5.3, 0, [], vulkan]
    - [Radeon 740M, 8192, 90, 2.6, 0, [], vulkan]

rdna2:
  vendor: amd
  backend: rocm
  pcie: 4
  int8: 4
  cards:
    - [Radeon RX 6950 XT, 16368, 576, 23.7, 16]
    - [Radeon RX 6900 XT, 16368, 512, 23, 16]
    - [Radeon RX 6800 XT, 16368, 512, 20.7, 16]
    - [Radeon RX 6800, 16368, 512, 16.2, 16]
    - [Radeon PRO W6800, 32752, 512, 17.8, 16]
    - [Radeon PRO V620, 30704, 512, 20.3, 16]
    - [Radeon RX 6750 XT, 12272, 432, 13.3, 16, [], vulkan]
    - [Radeon RX 6750 GRE, 12272, 384, 13.2, 16, [], vulkan]
    - [Radeon RX 6700 XT, 12272, 384, 13.2, 16, [], vulkan]
    - [Radeon RX 6700, 10224, 320, 11.3, 16, [], vulkan]
    - [Radeon RX 6650 XT, 8176, 280, 10.8, 8, [], vulkan]
    - [Radeon RX 6600 XT, 8176, 256, 10.6, 8, [], vulkan]
    - [Radeon RX 6600, 8176, 224, 8.9, 8, [], vulkan]
    - [Radeon RX 6500 XT, 4080, 144, 5.8, 4, [], vulkan]
    - [Radeon RX 6400, 4080, 128, 3.6, 4, [], vulkan]
    - [Radeon RX 6850M XT, 12272, 432, 13.2, 16, [], vulkan]
    - [Radeon RX 6800M, 12272, 384, 12.2, 16, [], vulkan]
    - [Radeon RX 6800S, 8176, 256, 8.6, 8, [], vulkan]
    - [Radeon RX 6700M, 10224, 320, 11.1, 16, [], vulkan]
    - [Radeon RX 6700S, 8176, 224, 7.2, 8, [], vulkan]
    - [Radeon RX 6650M, 8176, 256, 8.7, 8, [], vulkan]
    - [Radeon RX 6600M, 8176, 224, 8.7, 8, [], vulkan]
    - [Radeon RX 6500M, 4080, 144, 4.9, 4, [], vulkan]
    - [Radeon PRO W6600, 8176, 224, 10.4, 8, [], vulkan]
    - [Radeon 680M, 8192, 77, 3.4, 0, [gfx1035, RADV Rembrandt], vulkan]
    - [Radeon 660M, 8192, 77, 1.5, 0, [], vulkan]
    - [Steam Deck, 8192, 88, 1.6, 0, [VanGogh], vulkan]

gcn:  # and RDNA 1
  vendor: amd
  backend: rocm
  pcie: 4
  int8: 2
  cards:
    - [Instinct MI60, 32752, 1024, 14.7, 16]
    - [Instinct MI50 32GB, 32752, 1024, 13.3, 16, [gfx906]]
    - [Instinct MI50 16GB, 16368, 1024, 13.3, 16]
    - [Radeon VII, 16368, 1024, 13.4, 16]
    - [Radeon RX 5700 XT, 8176, 448, 9.8, 16, [], vulkan]
    - [Radeon RX 5700, 8176, 448, 7.9, 16, [], vulkan]
    - [Radeon RX 5600 XT, 6128, 288, 7.2, 16, [], vulkan]
    - [Radeon RX 5500 XT, 8176, 224, 5.2, 8, [], vulkan]
    - [Radeon RX 5700M, 8176, 384, 7.9, 16, [], vulkan]
    - [Radeon RX 5600M, 6128, 288, 5.8, 16, [], vulkan]
    - [Radeon RX 5500M, 4080, 224, 4.6, 8, [], vulkan]
    - [Radeon PRO W5700, 8176, 448, 8.9, 16, [], vulkan]
    - [BC-250, 15360, 448, 6, 0, [], vulkan]
    - [Radeon RX Vega 64, 8176, 484, 12.7, 16, [], vulkan]
    - [Radeon RX Vega 56, 8176, 410, 10.5, 16, [], vulkan]
    - [Instinct MI25, 16368, 484, 12.3, 16, [WX 9100], vulkan]
    - [Radeon RX 590, 8192, 256, 7.1, 16, [], vulkan]
    - [Radeon RX 580, 8192, 256, 6.2, 16, [], vulkan]
    - [Radeon RX 570, 8192, 224, 5.1, 16, [], vulkan]
    - [Radeon RX 560, 4096, 112, 2.6, 8, [], vulkan]
    - [Radeon RX 550, 4096, 112, 1.2, 8, [], vulkan]
    - [Radeon RX 480, 8192, 256, 5.8, 16, [], vulkan]
    - [Radeon RX 470, 8192, 211, 4.9, 16, [], vulkan]
    - [Radeon Vega 8, 8192, 51, 2, 0, [Renoir, Cezanne, Radeon Vega 7], vulkan]

cdna:
  vendor: amd
  backend: rocm
  pcie: 4
  int8: 8
  cards:
    - [Instinct MI300X, 196592, 5300, 163, 16]
    - [Instinct MI250, 65520, 1638, 22.6, 16, [MI250X]]
    - [Instinct MI210, 65520, 1638, 22.6, 16]
    - [Instinct MI100, 32752, 1229, 23.1, 16]

battlemage:
  vendor: intel
  backend: vulkan
  pcie: 4
  int8: 16
  cards:
    - [Arc B580, 12216, 456, 13.7, 8]
    - [Arc B570, 10172, 380, 11.5, 8]
    - [Arc Pro B70, 32656, 608, 22.9, 16]
    - [Arc Pro B65, 32656, 608, 12.3, 16]
    - [Arc Pro B60, 24480, 456, 12.3, 8]
    - [Arc Pro B50, 16304, 224, 10.7, 8]
    - [Arc B390, 16384, 154, 7.7, 0]
    - [Arc 140V, 16384, 136, 4, 0, [Lunar Lake, LNL]]
    - [Arc 130V, 8192, 136, 3.3, 0]

alchemist:  # and Xe
  vendor: intel
  backend: vulkan
  pcie: 4
  int8: 16
  cards:
    - [Arc A770 16GB, 16288, 560, 19.7, 16]
    - [Arc A770 8GB, 8128, 512, 19.7, 16]
    - [Arc A750, 8128, 512, 17.2, 16]
    - [Arc A580, 8128, 512, 12.3, 16]
    - [Arc A380, 6088, 186, 4.2, 8]
    - [Arc A310, 4048, 124, 3.1, 8]
    - [Arc A770M, 16288, 512, 16.8, 16]
    - [Arc A730M, 12208, 336, 12.6, 16]
    - [Arc A550M, 8128, 224, 8.4, 16]
    - [Arc A370M, 4048, 112, 4.2, 8]
    - [Arc Pro A60, 12208, 384, 8.4, 16]
    - [Arc 140T, 16384, 120, 4.8, 0, [Arrow Lake, ARL]]
    - [Arc 130T, 16384, 120, 3.9, 0]
    - [Arc Meteor Lake, 16384, 120, 4.6, 0, [Arc MTL]]
    - [Iris Xe, 8192, 68, 2.1, 0]
