"""The calls to the Vulkan loader behind `vulkan_cards`, which runs them in a process of their own."""

import ctypes
import os
import struct
from ctypes import byref, c_char_p, c_uint32, c_void_p

_LOADER = "vulkan-1.dll" if os.name == "nt" else "libvulkan.so.1"
_INSTANCE_CREATE_INFO = 1  # VkStructureType
_INTEGRATED, _DISCRETE = 1, 2  # VkPhysicalDeviceType
_DEVICE_LOCAL = 1  # VkMemoryHeapFlagBits
_MOST_DEVICES = 64
_STRUCT_BYTES = 4096  # more than either of the two structures below
_PROPERTIES = struct.Struct("16xI256s")  # of VkPhysicalDeviceProperties: deviceType and deviceName
_HEAPS = struct.Struct("260xI" + "QI4x" * 16)  # of VkPhysicalDeviceMemoryProperties: the count, then sizes and flags


class _CreateInfo(ctypes.Structure):  # VkInstanceCreateInfo
    _fields_ = (
        ("type", c_uint32),
        ("next", c_void_p),
        ("flags", c_uint32),
        ("application", c_void_p),
        ("n_layers", c_uint32),
        ("layers", c_char_p),
        ("n_extensions", c_uint32),
        ("extensions", c_char_p),
    )


def list_gpus() -> list[tuple[str, int, bool]]:
    """Return each GPU's name, its bytes of memory, and whether it is integrated. Software renderers are left out."""
    try:
        vulkan = ctypes.CDLL(_LOADER)
    except OSError:
        return []
    instance, count, devices = c_void_p(), c_uint32(_MOST_DEVICES), (c_void_p * _MOST_DEVICES)()
    if vulkan.vkCreateInstance(byref(_CreateInfo(_INSTANCE_CREATE_INFO)), None, byref(instance)):
        return []
    try:
        if vulkan.vkEnumeratePhysicalDevices(instance, byref(count), devices) < 0:
            return []
        return [gpu for device in devices[: count.value] if (gpu := _describe(vulkan, c_void_p(device)))]
    finally:
        vulkan.vkDestroyInstance(instance, None)


def _describe(vulkan: ctypes.CDLL, device: c_void_p) -> tuple[str, int, bool] | None:
    """Return a GPU's row for `list_gpus`. Its heaps are added up as in `ggml_backend_vk_get_device_memory`."""
    reply = ctypes.create_string_buffer(_STRUCT_BYTES)
    vulkan.vkGetPhysicalDeviceProperties(device, reply)
    kind, name = _PROPERTIES.unpack_from(reply)
    if kind not in (_INTEGRATED, _DISCRETE):
        return None
    vulkan.vkGetPhysicalDeviceMemoryProperties(device, reply)
    count, *heaps = _HEAPS.unpack_from(reply)
    integrated = kind == _INTEGRATED
    size = sum(heaps[2 * heap] for heap in range(count) if integrated or heaps[2 * heap + 1] & _DEVICE_LOCAL)
    return name.partition(b"\0")[0].decode(errors="replace").strip(), size, integrated
