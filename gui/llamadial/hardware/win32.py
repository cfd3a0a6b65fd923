"""The Windows calls behind `counters`: DXGI names the adapters, and PDH reads the counters."""

import ctypes
import sys
from ctypes import POINTER, byref, c_int32, c_int64, c_size_t, c_uint32, c_void_p, c_wchar, c_wchar_p
from typing import Any
from uuid import UUID

from llamadial.base.units import MIB
from llamadial.hardware.cards import gpu_named, vendor_of
from llamadial.hardware.counters import PATHS, Adapter, cards_from
from llamadial.hardware.identity import integrated_by_vulkan
from llamadial.hardware.sample import GpuSample

assert sys.platform == "win32"

_DXGI_FACTORY = UUID("770aae78-f26f-4dba-a829-253c83d1b387").bytes_le  # IDXGIFactory1
_RELEASE, _GET_DESC1, _ENUM_ADAPTERS1 = 2, 10, 12  # places in the method tables
_SOFTWARE_ADAPTER = 2  # DXGI_ADAPTER_FLAG_SOFTWARE
_MICROSOFT = 0x1414  # the vendor of the basic and remote display adapters
_ADAPTER_ADDRESS = 6  # KMTQAITYPE_ADAPTERADDRESS
_PDH_FMT_LARGE = 0x400
_PDH_VALID = (0, 1)  # PDH_CSTATUS_VALID_DATA, PDH_CSTATUS_NEW_DATA


class _Description(ctypes.Structure):  # DXGI_ADAPTER_DESC1
    _fields_ = (
        ("name", c_wchar * 128),
        ("vendor", c_uint32),
        ("device_subsystem_revision", c_uint32 * 3),
        ("dedicated_video", c_size_t),
        ("dedicated_system", c_size_t),
        ("shared_system", c_size_t),
        ("luid_low", c_uint32),
        ("luid_high", c_uint32),
        ("flags", c_uint32),
    )


class _Query(ctypes.Structure):  # D3DKMT_QUERYADAPTERINFO
    _fields_ = (("adapter", c_uint32), ("kind", c_uint32), ("data", c_void_p), ("size", c_uint32))


class _Item(ctypes.Structure):  # PDH_FMT_COUNTERVALUE_ITEM_W
    _fields_ = (("name", c_wchar_p), ("status", c_uint32), ("value", c_int64))


class WindowsCards:
    def __init__(self) -> None:
        self._adapters = _adapters()
        self._pdh = ctypes.WinDLL("pdh")
        self._query = c_void_p()
        self._counters: dict[str, c_void_p] = {}
        if self._pdh.PdhOpenQueryW(None, None, byref(self._query)) == 0:
            for path in PATHS:
                counter = c_void_p()
                if self._pdh.PdhAddEnglishCounterW(self._query, path, None, byref(counter)) == 0:
                    self._counters[path] = counter

    def read(self) -> list[GpuSample]:
        collected = self._counters and self._pdh.PdhCollectQueryData(self._query) == 0
        values = {path: self._instances(counter) for path, counter in self._counters.items() if collected}
        return cards_from(self._adapters, values)

    def _instances(self, counter: c_void_p) -> list[tuple[str, int]]:
        size, count = c_uint32(), c_uint32()
        self._pdh.PdhGetFormattedCounterArrayW(counter, _PDH_FMT_LARGE, byref(size), byref(count), None)
        buffer = ctypes.create_string_buffer(size.value)
        if self._pdh.PdhGetFormattedCounterArrayW(counter, _PDH_FMT_LARGE, byref(size), byref(count), buffer):
            return []
        items = (_Item * count.value).from_buffer(buffer)
        return [(item.name, item.value) for item in items if item.status in _PDH_VALID]


def _adapters() -> list[Adapter]:
    factory, adapter, found = c_void_p(), c_void_p(), []
    if ctypes.WinDLL("dxgi").CreateDXGIFactory1(_DXGI_FACTORY, byref(factory)) != 0:
        return []
    index = 0
    while _method(factory, _ENUM_ADAPTERS1, c_uint32, c_void_p)(factory, index, byref(adapter)) == 0:
        index += 1
        about = _Description()
        failed = _method(adapter, _GET_DESC1, c_void_p)(adapter, byref(about))
        _method(adapter, _RELEASE)(adapter)
        if not (failed or about.flags & _SOFTWARE_ADAPTER or about.vendor == _MICROSOFT):
            dedicated, luid = about.dedicated_video / MIB, about.luid_high << 32 | about.luid_low
            integrated = None if vendor_of(about.name) == "nvidia" else integrated_by_vulkan(about.name)
            if integrated is None:
                integrated = dedicated < 900 or gpu_named(about.name, dedicated).integrated
            found.append(Adapter(luid, about.name, dedicated, about.shared_system / MIB, integrated, _pci(about)))
    _method(factory, _RELEASE)(factory)
    # A virtual display appears as a second copy of the card that draws for it, so keep the first of each.
    return list({one.pci or one.luid: one for one in reversed(found)}.values())[::-1]


def _method(instance: c_void_p, place: int, *arguments: Any) -> Any:
    table = ctypes.cast(instance, POINTER(POINTER(c_void_p)))[0]
    return ctypes.WINFUNCTYPE(c_int32, c_void_p, *arguments)(table[place])


def _pci(about: _Description) -> str | None:
    gdi = ctypes.WinDLL("gdi32")
    opened = (c_uint32 * 3)(about.luid_low, about.luid_high)  # D3DKMT_OPENADAPTERFROMLUID: the handle comes last
    if not hasattr(gdi, "D3DKMTQueryAdapterInfo") or gdi.D3DKMTOpenAdapterFromLuid(opened) != 0:
        return None
    address = (c_uint32 * 3)()  # bus, device, function
    query = _Query(opened[2], _ADAPTER_ADDRESS, ctypes.addressof(address), ctypes.sizeof(address))
    failed = gdi.D3DKMTQueryAdapterInfo(byref(query))
    gdi.D3DKMTCloseAdapter(byref(c_uint32(opened[2])))
    return None if failed or address[0] > 255 else "0000:{:02x}:{:02x}.{:x}".format(*address)
