"""How an explorer's scripts and data get into a page, which can load nothing at file://.

`bundle` joins the files in `js/` into one module, and `pack` turns the data into one short string.
"""

import base64
import json
import re
import zlib
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w.]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|const) (\w+))", re.MULTILINE)


def bundle(script: str) -> str:
    """JavaScript that defines `start(host, packed)`, which shows `script` inside `host`.

    Each file keeps its own scope. The files may use only two forms of module syntax:
    `import { a, b } from "./file.js";`, and `export` before a `function` or a `const`.
    """
    scopes: dict[str, str] = {}

    def add(name: str) -> None:
        if name in scopes:
            return
        source = _read(name)
        for _, needed in _IMPORT.findall(source):
            add(needed)
        exported = ", ".join(identifier for _, identifier in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = files["\2"];', source))
        scopes[name] = f'files["{name}"] = (() => {{\n{body}return {{ {exported} }};\n}})();\n'

    add("mount.js")
    add(script)
    return (
        f"const files = {{}};\n{''.join(scopes.values())}"
        f"const css = {json.dumps(_read('explorer.css'))};\n"
        "const start = (host, packed) =>\n"
        f'  files["mount.js"].mount(host, packed, css, files["{script}"].render);'
    )


def _read(name: str) -> str:
    return (files("compgen_utils.display.explorers") / "js" / name).read_text(encoding="utf-8")


def pack(data: object) -> str:
    """`data` as base64 of a zlib stream: a line of JSON, then the bytes of its integer arrays.

    A numpy array of integers from 0 to 2**32 - 1 arrives as a flat `Uint32Array`, in C order.
    Any other array arrives as nested lists, with null for values that are not finite. Equal
    data gives an equal string, so a notebook changes only when its results do. `js/unpack.js`
    reads it.
    """
    array_bytes = bytearray()

    def encode(value: object) -> object:
        if not isinstance(value, np.ndarray | np.generic):
            raise TypeError(f"an explorer's data cannot hold a {type(value).__name__}")
        if value.dtype.kind == "f":
            return np.where(np.isfinite(value), value, np.array(None)).tolist()
        flat: NDArray[Any] = np.ravel(value)
        if flat.dtype.kind not in "iu" or not value.ndim or np.any((flat < 0) | (flat >= 2**32)):
            return value.tolist()
        flat = flat.astype(np.uint32)
        width = (int(flat.max(initial=0)).bit_length() + 7) // 8
        place = {"$array": [len(array_bytes), flat.size, width]}
        # All the low bytes, then all the high bytes, which are mostly zero and compress away.
        for byte in range(width):
            array_bytes.extend((flat >> 8 * byte).astype(np.uint8).tobytes())
        return place

    header = json.dumps(data, default=encode, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(header.encode() + b"\n" + array_bytes, 9)).decode()
