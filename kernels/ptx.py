#!/usr/bin/env python3
"""Builds kernels/ptx/ from the CUDA sources. It needs no GPU: it installs its tools from PyPI into kernels/build/."""

import argparse
import ctypes
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

KERNELS = Path(__file__).resolve().parent
BUILD = KERNELS / "build"

# NVRTC 12.0 writes PTX ISA 8.0, which drivers from 525 on can load.
NVRTC = "nvidia-cuda-nvrtc-cu12==12.0.140"
OLDEST_PTXAS = "nvidia-cuda-nvcc-cu12==12.0.140"
NEWEST_PTXAS = "nvidia-cuda-nvcc-cu12==12.8.93"
ASSEMBLERS = {"sm_75": OLDEST_PTXAS, "sm_90": OLDEST_PTXAS, "sm_120": NEWEST_PTXAS}
LINTERS = ["clang-format==19.1.7", "ruff==0.12.0", "mypy==1.16.1"]

# A source that needs more than Turing says so in a first line such as `// architecture: 80`.
ARCHITECTURE_LINE = "// architecture: "
OLDEST_ARCHITECTURE = 75


class BuildError(Exception):
    """A tool refused a file."""


def installed(*requirements: str) -> Path:
    """The folder that holds these packages, which are installed on first use."""
    folder = BUILD / "+".join(requirements).replace("==", "-")
    if not folder.exists():
        partial = folder.with_name(folder.name + ".partial")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", str(partial)]
        subprocess.run([*pip, *requirements], check=True)
        partial.rename(folder)
    return folder


def load_nvrtc() -> ctypes.CDLL:
    """NVRTC, with the library of built-ins that it would otherwise look for on the library path."""
    libraries = installed(NVRTC) / "nvidia/cuda_nvrtc/lib"
    ctypes.CDLL(str(libraries / "libnvrtc-builtins.so.12.0"))
    return ctypes.CDLL(str(libraries / "libnvrtc.so.12"))


def architecture(source: Path) -> int:
    """The oldest compute capability that runs a source."""
    first_line = source.read_text().partition("\n")[0]
    if first_line.startswith(ARCHITECTURE_LINE):
        return int(first_line.removeprefix(ARCHITECTURE_LINE))
    return OLDEST_ARCHITECTURE


def options_for(source: Path) -> list[str]:
    """NVRTC's options, but for the include path."""
    return [f"--gpu-architecture=compute_{architecture(source)}", "--std=c++17", "-default-device"]


def with_headers(source: Path) -> set[Path]:
    """A file and all that it includes."""
    headers = re.findall(r'^#include "(.+)"', source.read_text(), re.MULTILINE)
    return {source}.union(*(with_headers(KERNELS / header) for header in headers))


def stamp(source: Path) -> str:
    """The first line of a source's PTX: a digest of all that it is built from.

    The PTX itself cannot be compared, since NVRTC's output varies with addresses and with what it compiled before.
    """
    parts = [NVRTC, *options_for(source), *(path.read_text() for path in sorted(with_headers(source)))]
    digest = hashlib.sha256("\0".join(parts).encode()).hexdigest()
    return f"// Built from sources with digest {digest}\n"


def is_fresh(source: Path) -> bool:
    """Whether a source's PTX was built from it as it is now."""
    return ptx_of(source).exists() and ptx_of(source).read_text().startswith(stamp(source))


def compile_source(nvrtc: ctypes.CDLL, source: Path) -> str:
    """The PTX of one source. Warnings count as errors."""
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.read_bytes(), source.name.encode(), 0, None, None)
    options = [*options_for(source), f"-I{KERNELS}"]
    encoded = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
    status = nvrtc.nvrtcCompileProgram(program, len(options), encoded)

    def product(name: str) -> str:
        size = ctypes.c_size_t()
        nvrtc[f"nvrtcGet{name}Size"](program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        nvrtc[f"nvrtcGet{name}"](program, text)
        return text.value.decode()

    log = product("ProgramLog")
    if status != 0 or log.strip():
        raise BuildError(f"NVRTC refused {source.name}:\n{log}")
    return product("PTX")


def ptx_of(source: Path) -> Path:
    """Where a source's PTX is kept."""
    return KERNELS / "ptx" / f"{source.stem}.ptx"


def assemble(source: Path, target: str) -> str:
    """Has ptxas compile a source's PTX, and returns its account of registers and spills."""
    ptxas = installed(ASSEMBLERS[target]) / "nvidia/cuda_nvcc/bin/ptxas"
    command = [str(ptxas), "--verbose", "--gpu-name", target, "--output-file", os.devnull, str(ptx_of(source))]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        raise BuildError(f"ptxas refused {ptx_of(source).name} for {target}:\n{result.stderr}")
    return result.stderr


def build(sources: list[Path]) -> None:
    """Rewrites the PTX that is stale."""
    nvrtc = load_nvrtc()
    for source in sources:
        if not is_fresh(source):
            ptx_of(source).write_text(stamp(source) + compile_source(nvrtc, source))


def check(sources: list[Path]) -> None:
    """Fails if any PTX is stale, or does not assemble for every target that is to run it."""
    orphans = [path.name for path in KERNELS.glob("ptx/*") if not (KERNELS / f"{path.stem}.cu").exists()]
    if orphans:
        raise BuildError(f"there is no source for {', '.join(orphans)}")
    for requirement in ASSEMBLERS.values():
        installed(requirement)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = []
        for source in sources:
            if not is_fresh(source):
                raise BuildError(f"{ptx_of(source).name} is stale: run kernels/ptx.py")
            targets = [target for target in ASSEMBLERS if int(target.removeprefix("sm_")) >= architecture(source)]
            jobs += [pool.submit(assemble, source, target) for target in targets]
        for job in jobs:
            job.result()


def lint(fix: bool) -> None:
    """Runs clang-format on the C++, and ruff and mypy on all the Python of the repository."""
    tools = installed(*LINTERS)
    files = [path for suffix in ("cu", "cuh", "cpp", "h") for path in KERNELS.rglob(f"*.{suffix}")]
    cpp = [str(path) for path in files if BUILD not in path.parents]
    folders = ["gradle", "java/benchmarks/pytorch", "tests/keras"]
    python = [__file__, *(str(KERNELS.parent / folder) for folder in folders)]
    settings = str(KERNELS / "pyproject.toml")
    ruff = [str(tools / "bin/ruff"), "--config", settings, "--quiet"]
    commands = [
        [str(tools / "clang_format/data/bin/clang-format"), *(["-i"] if fix else ["--dry-run", "--Werror"]), *cpp],
        [*ruff, "format", *([] if fix else ["--check"]), *python],
    ]
    if not fix:
        commands.append([*ruff, "check", *python])
        mypy = [sys.executable, "-m", "mypy", "--config-file", settings, "--cache-dir", str(BUILD / "mypy")]
        commands.append([*mypy, *python])
    for command in commands:
        if subprocess.run(command, env={**os.environ, "PYTHONPATH": str(tools)}).returncode != 0:
            raise BuildError("a linter found faults; kernels/ptx.py --format mends those of layout")


def main() -> None:
    """Runs the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", help="the sources to treat, such as `copy`; all by default")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="fail if the PTX is stale, or if ptxas rejects it")
    mode.add_argument("--usage", choices=ASSEMBLERS, help="print each kernel's registers and spills on a target")
    mode.add_argument("--lint", action="store_true", help="fail unless the sources are formatted and typed")
    mode.add_argument("--format", action="store_true", help="format the sources")
    arguments = parser.parse_args()
    sources = [KERNELS / f"{module}.cu" for module in arguments.modules] or sorted(KERNELS.glob("*.cu"))
    try:
        if arguments.check:
            check(sources)
        elif arguments.usage:
            print("".join(assemble(source, arguments.usage) for source in sources))
        elif arguments.lint or arguments.format:
            lint(fix=arguments.format)
        else:
            build(sources)
    except BuildError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
