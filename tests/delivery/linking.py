"""What a binary links, and whether its system's loader would find that in a site-packages."""

import io
import json
import re

import pefile
from elftools.elf.elffile import ELFFile
from macholib import mach_o
from macholib.MachO import MachO

BINARY = re.compile(r"\.(pyd|dll|dylib|so(\.[\d.]+)?)$")
# What every such machine has. Blender brings Microsoft's C and C++ runtimes.
WINDOWS = re.compile(
    r"(api-ms-win-[\w-]+|advapi32|bcrypt|comdlg32|d3d11|gdi32|kernel32|mf|mfplat|mfreadwrite|msvcrt"
    r"|ntdll|ole32|oleaut32|shell32|shlwapi|user32|ws2_32|dxgi|psapi|secur32|wsock32"
    r"|concrt140|msvcp140|vcruntime140|vcruntime140_1|python3)\.dll"
)
LINUX = re.compile(r"(ld-linux-x86-64|lib(c|dl|gcc_s|m|mvec|pthread|rt|stdc\+\+|z))\.so\.\d")
MACOS = ("/usr/lib/", "/System/Library/")


def read_links(content, scratch):
    """The libraries that a binary needs, its folders for them, and whether they inherit those."""
    if content.startswith(b"MZ"):
        binary = pefile.PE(data=content, fast_load=True)
        imports = [pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]]
        binary.parse_data_directories(imports, import_dllnames_only=True)
        needs = [entry.dll.decode().lower() for entry in binary.DIRECTORY_ENTRY_IMPORT]
        return {"format": "PE", "needs": needs, "folders": [], "passes_on": True}
    if content.startswith(b"\x7fELF"):
        (dynamic,) = ELFFile(io.BytesIO(content)).iter_segments("PT_DYNAMIC")
        own = [tag.runpath for tag in dynamic.iter_tags("DT_RUNPATH")]
        paths = ":".join(own or [tag.rpath for tag in dynamic.iter_tags("DT_RPATH")]).split(":")
        needs = [tag.needed for tag in dynamic.iter_tags("DT_NEEDED")]
        return {"format": "ELF", "needs": needs, "folders": paths, "passes_on": not own}
    scratch.write_bytes(content)  # macholib reads only files
    (header,) = MachO(str(scratch)).headers
    needs = [name for _, _, name in header.walkRelocatables()]
    paths = [data for load, _, data in header.commands if load.cmd == mach_o.LC_RPATH]
    folders = [path.rstrip(b"\0").decode() for path in paths]
    return {"format": "Mach-O", "needs": needs, "folders": folders, "passes_on": True}


def unresolved(site, python):
    """(binary, library) for all that would not load. Each binary holds its `read_links` as JSON."""
    paths = (path.resolve() for path in site.rglob("*") if BINARY.search(path.name))
    binaries = {path: json.loads(path.read_bytes()) for path in paths}
    assert binaries
    missing, reached = set(), set()

    def load(binary, inherited):
        reached.add(binary)
        links = binaries[binary]
        folders = [*_own_folders(binary, links, site), *inherited]
        for needed in links["needs"]:
            if _comes_with_the_system(needed, links["format"], python):
                continue
            found = [place for place in _places(needed, binary, folders) if place in binaries]
            if not found:
                missing.add((binary.relative_to(site).as_posix(), needed))
            elif found[0] not in reached:
                load(found[0], folders if links["passes_on"] else inherited)

    # Python's modules first, as a library may rely on the folders of the module that loads it.
    for binary in sorted(binaries, key=lambda path: (path.name.startswith("lib"), path)):
        if binary not in reached:
            load(binary, [])
    return sorted(missing)


def _comes_with_the_system(needed, kind, python):
    if kind == "PE":
        return WINDOWS.fullmatch(needed) or needed == f"python{python.replace('.', '')}.dll"
    return LINUX.fullmatch(needed) if kind == "ELF" else needed.startswith(MACOS)


def _own_folders(binary, links, site):
    if links["format"] == "PE":
        return [binary.parent, *_added_dll_folders(binary, site)]
    relative = (re.match(r"(?:\$ORIGIN|@loader_path)/?(.*)", path) for path in links["folders"])
    return [binary.parent / match[1] for match in relative if match]


def _places(needed, binary, folders):
    if needed.startswith("@loader_path/"):
        return [(binary.parent / needed.removeprefix("@loader_path/")).resolve()]
    return [(folder / needed.removeprefix("@rpath/")).resolve() for folder in folders]


def _added_dll_folders(binary, site):
    """The folder that delvewheel has the binary's package give to Windows when it is imported."""
    start = site / binary.relative_to(site).parts[0] / "__init__.py"
    text = start.read_text(encoding="utf-8") if start.is_file() else ""
    return [site / name for name in re.findall(r"libs_dir := .*os\.pardir, '(.+?)'", text)]
