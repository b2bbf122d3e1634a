#!/usr/bin/env python3
"""draw.py BINARY: draws every screen of the demo, and the live charts, into this folder.

Runs the binary in a pseudo-terminal. Needs Node, `pip install pyte pillow` and the DejaVu Sans Mono font.
"""

import contextlib
import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

SCREENS = {
    "overview": "",
    "maps": "2jj*jjjjjmjjjjjj",
    "sites": "3",
    "deopts": "4ljj",
    "profile": "5j",
    "flame": "5fjj",
    "source": "6/other.units\r\x1b",
    "types": "7jljj",
    "counters": "8jjlj",
    "leaks": "/sessionCache\r\x1b",
    "heap": "9ttjjljl",
}
COLUMNS, ROWS, FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 132, 34, 15, 9, 18, 12
QUIET_SECONDS = 0.4
SECONDS_WATCHED = 100
BACKGROUND, FOREGROUND = "#15181e", "#d5d9e0"
PALETTE = {
    "red": "#f07178", "green": "#9ece6a", "brown": "#e5c07b", "blue": "#6c9ef8",
    "magenta": "#c792ea", "cyan": "#5ccfe6", "brightblack": "#6b7280", "brightblue": "#82b1ff",
}
BLOCKS = "▁▂▃▄▅▆▇█"


class Screen(pyte.Screen):
    """pyte has no dim attribute, so italics stand in for it."""

    def select_graphic_rendition(self, *attrs: int, **_: bool) -> None:
        super().select_graphic_rendition(*(3 if code == 2 else code for code in attrs))


def capture(command: list[str], keys: str, is_live: bool = False) -> Screen:
    screen = Screen(COLUMNS, ROWS)
    stream = pyte.ByteStream(screen)
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
    environment = {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
    with subprocess.Popen(command, stdin=slave, stdout=slave, env=environment, start_new_session=True) as child:

        def watch(seconds: float) -> None:
            end = time.monotonic() + seconds
            while select.select([master], [], [], max(end - time.monotonic(), 0))[0]:
                stream.feed(os.read(master, 1 << 16))

        if is_live:
            watch(SECONDS_WATCHED)
        while not is_live and not any(line.startswith(">") for line in screen.display) and child.poll() is None:
            watch(QUIET_SECONDS)
        for key in keys:
            os.write(master, key.encode())
            watch(QUIET_SECONDS / 2)
        watch(QUIET_SECONDS * (10 if is_live else 1))
        child.kill()
    return screen


def capture_live(binary: str) -> Screen:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copy(Path(__file__).with_name("service.js"), folder)
        with subprocess.Popen(["node", "--inspect-port=0", "service.js"], stderr=subprocess.DEVNULL) as service:
            time.sleep(1)
            screen = capture([binary, "attach", str(service.pid)], "P", is_live=True)
            service.kill()
    return screen


def paint(screen: Screen, path: Path) -> None:
    fonts = [ImageFont.truetype(name, FONT_SIZE) for name in ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf")]
    size = (screen.columns * CELL_WIDTH + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, BACKGROUND)
    canvas = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell = screen.buffer[row][column]
            left, top = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
            right, bottom = left + CELL_WIDTH - 1, top + CELL_HEIGHT - 1
            ink = PALETTE.get(cell.fg, FOREGROUND)
            if cell.italics:
                ink = "#" + "".join(f"{int(ink[at:at + 2], 16) * 3 // 5:02x}" for at in (1, 3, 5))
            if cell.bg in PALETTE:
                canvas.rectangle((left, top, right, bottom), PALETTE[cell.bg])
            if cell.reverse:
                canvas.rectangle((left, top, right, bottom), ink)
                ink = BACKGROUND
            if cell.data and cell.data in BLOCKS:
                height = (BLOCKS.index(cell.data) + 1) * CELL_HEIGHT // 8
                canvas.rectangle((left, bottom - height + 1, right, bottom), ink)
            else:
                canvas.text((left, top), cell.data, ink, fonts[cell.bold])
            if cell.underscore:
                canvas.line((left, bottom - 1, right, bottom - 1), ink)
    image.quantize(256).save(path, optimize=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for name, keys in SCREENS.items():
        paint(capture([sys.argv[1], "demo"], keys), Path(__file__).parent / f"{name}.png")
    paint(capture_live(os.path.abspath(sys.argv[1])), Path(__file__).parent / "live.png")
