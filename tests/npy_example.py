"""Checks the `npy` example against NumPy, on Linux.

python3 tests/npy_example.py target/release/examples/npy
"""

import itertools
import math
import os
import resource
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

PROGRAM = Path(sys.argv[1]).resolve()

TYPES: list[Any] = [
    *["?", "u1", "<i2", ">i2", "<f2", "<f4", ">f4", "<f8", ">f8", ">c16", np.longdouble],
    *["S5", "<U3", ">U3", "V7", "<M8[ns]", ">m8[s]"],
    [("id", "<u2"), ("pos", ">f4", (2, 3)), ("name", "S3")],
    [("outer", [("a", "u1"), ("b", ">i8")], (2,)), ("flag", "?")],
    np.dtype([("tag", "u1"), ("mass", "<f8"), ("kind", "<i2")], align=True),
    [("température", "<f4"), ("it's", "u1")],
    [("温度", ">f4")],
]

SELECTIONS: list[tuple[tuple[int, ...], list[str]]] = [
    ((), ["()", "...", "None"]),
    ((9,), ["-2", "::-2", "5:2", "-99:99"]),
    ((0, 3), ["::-1, 1"]),
    ((5, 6), ["1:3, ::-1", ":, None, 4"]),
    ((4, 3, 5), ["..., 1::2", "-1, ::-1"]),
    ((2, 3, 1, 2, 2, 3, 1, 2, 2, 2), ["::-1, 1:, ..., 0, ::-1"]),
    ((3,) + (1,) * 62 + (4,), ["1:, ..., ::-2"]),
]


def filled(shape: tuple[int, ...], dtype: Any, order: Any = "C") -> NDArray[Any]:
    data = np.random.default_rng(0).bytes(math.prod(shape) * np.dtype(dtype).itemsize)
    return np.frombuffer(data, dtype).reshape(shape, order=order)


def field_bytes(array: NDArray[Any]) -> list[bytes]:
    """The bytes in C order, without the padding, which NumPy does not keep."""
    if array.dtype.names is None:
        return [array.tobytes()]
    return [part for name in array.dtype.names for part in field_bytes(array[name])]


def with_header(text: str) -> bytes:
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode()


class Example(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.source, self.result = self.folder / "in.npy", self.folder / "out.npy"

    def save(self, array: NDArray[Any], version: tuple[int, int] | None = None) -> None:
        with self.source.open("wb") as file:
            np.lib.format.write_array(file, array, version)

    def call(self, text: str, prepare: Callable[[], None] | None = None) -> tuple[int, str]:
        command = [str(PROGRAM), str(self.source), text, str(self.result)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=20, preexec_fn=prepare)
        return done.returncode, done.stderr

    def assert_selects(self, text: str) -> None:
        array = np.load(self.source)
        index = np.index_exp[eval(f"np.s_[{text}]")]
        # With an ellipsis, one element too is an array, and keeps its byte order.
        expected = array[index if ... in index else (*index, ...)]
        status, complaint = self.call(text)
        self.assertEqual(status, 0, complaint)
        found = np.load(self.result)
        self.assertEqual((found.shape, found.dtype), (expected.shape, expected.dtype))
        self.assertTrue(field_bytes(found) == field_bytes(expected))

    def assert_refuses(self, text: str, reason: str) -> None:
        self.result.write_bytes(b"old")
        status, complaint = self.call(text)
        self.assertEqual(status, 1, complaint)
        self.assertIn(reason, complaint)
        self.assert_untouched()

    def assert_untouched(self) -> None:
        self.assertEqual(self.result.read_bytes(), b"old")
        self.assertEqual(set(self.folder.iterdir()), {self.source, self.result})

    def test_every_rank_order_and_type_gives_what_numpy_selects(self) -> None:
        for dtype, order, (shape, texts) in itertools.product(TYPES, "CF", SELECTIONS):
            # A field's own axes would take NumPy past its highest rank.
            if len(shape) == 64 and np.dtype(dtype).names:
                continue
            self.save(filled(shape, dtype, order))
            for text in texts:
                with self.subTest(dtype=dtype, order=order, shape=shape, text=text):
                    self.assert_selects(text)

    def test_every_version_of_the_format_is_read(self) -> None:
        for version in (1, 0), (2, 0), (3, 0):
            self.save(filled((4, 5), [("é", ">i4")]), version)
            self.assert_selects("::2, 1:")

    def test_files_of_many_pieces_and_long_runs_are_whole(self) -> None:
        for order, dtype in itertools.product("CF", ["<f4", "S11"]):
            self.save(filled((70, 300, 250), dtype, order))
            for text in ["...", "3:", "::-2", "..., ::-3", "..., 5:", "1::2, 7:-7, ::2"]:
                with self.subTest(order=order, dtype=dtype, text=text):
                    self.assert_selects(text)

    def test_a_file_larger_than_memory_is_not_loaded(self) -> None:
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        rows = 2 * memory >> 30
        sparse = np.lib.format.open_memmap(self.source, "w+", "<u8", (rows, 1 << 27))
        sparse[:, -1] = np.arange(rows)
        self.assertEqual(self.call("::-1, -1")[0], 0)
        self.assertEqual(np.load(self.result).tolist(), list(range(rows))[::-1])

    def test_the_output_may_replace_the_input_or_go_through_a_link(self) -> None:
        self.save(filled((5, 6), "<i4"))
        self.source.chmod(0o640)
        self.result.symlink_to(self.source)
        self.assert_selects("::-1, 1:")
        self.assertTrue(self.result.is_symlink())
        self.assertEqual(self.source.stat().st_mode & 0o777, 0o640)

    def test_a_new_output_has_the_usual_permissions(self) -> None:
        self.save(filled((5,), "<i4"))
        self.assert_selects(":")
        self.assertEqual(self.result.stat().st_mode, self.source.stat().st_mode)

    def test_an_output_that_is_no_regular_file_is_left_alone(self) -> None:
        self.save(filled((5,), "<i4"))
        os.mkfifo(self.result)
        self.assertIn("not a regular file", self.call(":")[1])
        self.assertTrue(self.result.is_fifo())

    def test_a_file_cut_anywhere_is_refused(self) -> None:
        self.save(filled((3, 4), "<i2"))
        whole = self.source.read_bytes()
        for length in range(len(whole)):
            self.source.write_bytes(whole[:length])
            self.assert_refuses("0", "not an .npy file" if length < 6 else "cut short")

    def test_a_corrupt_header_is_refused(self) -> None:
        start = "{'descr': '<f8', 'fortran_order': False, 'shape': "
        for content, reason in [
            (b"PK\x03\x04 an archive", "not an .npy file"),
            (b"\x93NUMPY\x09\x00\x00\x00", "version, 9.0"),
            (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "4294967295 bytes"),
            (with_header(start + "(2, -3)}"), "negative"),
            (with_header(start + f"({2**62}, 4)}}"), "overflows"),
            (with_header(start + f"({10**12},)}}"), "takes 8000000000000 bytes, and it has 0"),
            (with_header(start + f"({'1,' * 65})}}"), "the rank is 65"),
            (with_header(start + "(2,"), "corrupt"),
            *[(with_header(start + left), "corrupt") for left in ["(" * 14, "[" * 14, "{" * 7]],
            (with_header(start + "{" * 14), "more than 16 deep"),
            (with_header(start + "[" * 9000), "more than 16 deep"),
            (with_header(start.replace("<f8", "<q8") + "()}"), "unknown type"),
        ]:
            with self.subTest(content=content[:80]):
                self.source.write_bytes(content)
                self.assert_refuses("...", reason)

    def test_objects_and_bad_subscripts_are_refused(self) -> None:
        self.save(np.array([{}, None]))
        self.assert_refuses(":", "pickled")
        self.save(filled((3, 4), "u1"))
        self.assert_refuses("1:3; 2", "column 4: expected a comma or the end\n  1:3; 2\n     ^")
        self.assert_refuses("0, 4", "of shape [3, 4]: axis 1: index 4 is past length 4")

    def test_a_program_that_is_killed_while_writing_leaves_nothing(self) -> None:
        self.save(filled((1 << 20,), "<f4"))
        self.result.write_bytes(b"old")

        def limit_files() -> None:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        for text in ":", "::-1":
            self.assertLess(self.call(text, limit_files)[0], 0)
            self.assert_untouched()


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], warnings="ignore")
