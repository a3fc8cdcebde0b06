"""Fails unless the libraries in a jar for one platform will load on the oldest system of that platform."""

import argparse
import hashlib
import re
import struct
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import lief

OLDEST_GLIBC = (2, 17)
OLDEST_MACOS = (11, 0, 0)

# What every installation of a system has.
SYSTEM_LIBRARIES = {
    "linux": r"lib(c|m)\.so\.6|libdl\.so\.2|libpthread\.so\.0|ld-linux-(x86-64\.so\.2|aarch64\.so\.1)",
    "linux-musl": r"libc\.so",
    "macosx": r"/usr/lib/lib(System\.B|iconv\.2|charset\.1)\.dylib",
    "windows": r"(?i)(kernel32|ntdll|bcryptprimitives|api-ms-win-(core|crt)-[\w-]+)\.dll",
}

PROCESSORS = {"x86_64": lief.Header.ARCHITECTURES.X86_64, "arm64": lief.Header.ARCHITECTURES.ARM64}


def declared_methods(headers: Path) -> set[str]:
    """The symbols of the native methods in the headers that javac wrote."""
    return {name for header in headers.glob("*.h") for name in re.findall(r"JNICALL (\w+)", header.read_text())}


def glibc_faults(library: lief.ELF.Binary) -> Iterator[str]:
    """Names each version of glibc's symbols that is too new."""
    for requirement in library.symbols_version_requirement:
        for version in requirement.get_auxiliary_symbols():
            if tuple(int(part) for part in re.findall(r"\d+", version.name)) > OLDEST_GLIBC:
                yield f"needs {version.name}"


def is_signed(library: lief.MachO.Binary, contents: bytes) -> bool:
    """Whether there is a code directory, and its digests are those of the file's pages."""
    if not library.has_code_signature:
        return False
    signature = bytes(library.code_signature.content)
    # The first entry of the signature's index leads to the code directory.
    (start,) = struct.unpack_from(">I", signature, 16)
    digests, _, _, count, limit, _, _, _, page_bits = struct.unpack_from(">5I4B", signature, start + 16)
    signed, page = contents[:limit], 1 << page_bits
    expected = b"".join(hashlib.sha256(signed[at : at + page]).digest() for at in range(0, limit, page))
    return count > 0 and signature[start + digests :].startswith(expected)


def macos_faults(library: lief.MachO.Binary, contents: bytes, processor: str) -> Iterator[str]:
    """Apple's processors run only signed code."""
    if tuple(library.build_version.minos) > OLDEST_MACOS:
        yield f"needs macOS {library.build_version.minos}"
    if processor == "arm64" and not is_signed(library, contents):
        yield "has no valid signature"


def library_faults(contents: bytes, platform: str, exports: set[str]) -> Iterator[str]:
    """Says all that is wrong with one library."""
    system, processor = platform.rsplit("-", 1)
    library = lief.parse(contents)
    if library.abstract.header.architecture != PROCESSORS[processor]:
        yield f"is for {library.abstract.header.architecture}"

    needed = library.abstract.libraries
    exported = {function.name for function in library.exported_functions}
    if system == "linux":
        yield from glibc_faults(library)
    elif system == "macosx":
        yield from macos_faults(library, contents, processor)
        needed = [each.name for each in library.libraries if each.command != lief.MachO.LoadCommand.TYPE.ID_DYLIB]
        exported = {name.removeprefix("_") for name in exported}

    yield from (f"needs {name}" for name in needed if not re.fullmatch(SYSTEM_LIBRARIES[system], name))
    yield from (f"does not export {name}" for name in sorted(exports - exported))


def jar_faults(jar: Path, platform: str, methods: set[str]) -> Iterator[str]:
    """Says all that is wrong with a jar."""
    with zipfile.ZipFile(jar) as archive:
        names = [name for name in archive.namelist() if name.endswith((".so", ".dylib", ".dll"))]
        if not names:
            yield "it has no native library"
        for name in names:
            # JCuda's stubs and JavaCPP's library do their work when they are loaded.
            exports = methods if "nd4jrust." in name else {"JNI_OnLoad"}
            if not exports:
                yield "javac's headers declare no native method"
            yield from (f"{name} {fault}" for fault in library_faults(archive.read(name), platform, exports))


def main() -> None:
    """Exits with the jar's faults, if it has any."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jar", type=Path)
    parser.add_argument("--platform", required=True, help="such as linux-musl-arm64")
    parser.add_argument("--headers", type=Path, required=True, help="the folder of javac's JNI headers")
    options = parser.parse_args()
    # It reports a failed read for sound Mach-O libraries.
    lief.logging.disable()

    faults = list(jar_faults(options.jar, options.platform, declared_methods(options.headers)))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
