"""Print how many events KernelShark's loader finds in a trace.dat. It runs as a process of its own, as it may crash."""
import ctypes
import sys


def count_events(path: str) -> int:
    library, context, entries = ctypes.CDLL("libkshark.so.2"), ctypes.c_void_p(), ctypes.c_void_p()
    library.kshark_load_all_entries.restype = ctypes.c_ssize_t
    library.kshark_instance(ctypes.byref(context))
    stream = library.kshark_open(context, path.encode())
    if stream < 0:
        sys.exit(f"KernelShark cannot open {path}")
    library.kshark_tep_init_all_buffers(context, stream)
    return library.kshark_load_all_entries(context, ctypes.byref(entries))


if __name__ == "__main__":
    print(count_events(sys.argv[1]))
