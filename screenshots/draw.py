#!/usr/bin/env python3
"""draw.py BINARY: draws every screen of the demo into this folder.

Runs the binary in a pseudo-terminal. Needs `pip install pyte pillow` and the DejaVu Sans Mono font.
"""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

SCREENS = {
    "overview": "",
    "maps": "2/coupon\r\x1bp*jj",
    "sites": "3j",
    "deopts": "4ljj",
    "profile": "5j",
    "flame": "5fjjj",
    "source": "6/flaggedOn =\r\x1b",
    "types": "7jljj",
    "counters": "8/ParseFunction\r\x1b",
    "leaks": "9",
    "heap": "9ttjjljl",
}
COLUMNS, ROWS, FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 132, 34, 15, 9, 18, 12
QUIET_SECONDS = 0.4
BACKGROUND, FOREGROUND = "#15181e", "#d5d9e0"
PALETTE = {
    "red": "#f07178", "green": "#9ece6a", "brown": "#e5c07b", "blue": "#6c9ef8",
    "magenta": "#c792ea", "cyan": "#5ccfe6", "brightblack": "#6b7280",
}
BLOCKS = "▁▂▃▄▅▆▇█"


class Screen(pyte.Screen):
    """pyte has no dim attribute, so italics stand in for it."""

    def select_graphic_rendition(self, *attrs: int, **_: bool) -> None:
        super().select_graphic_rendition(*(3 if code == 2 else code for code in attrs))


def capture(command: list[str], keys: str, columns: int = COLUMNS, rows: int = ROWS) -> Screen:
    screen = Screen(columns, rows)
    stream = pyte.ByteStream(screen)
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
    environment = {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
    with subprocess.Popen(command, stdin=slave, stdout=slave, env=environment, start_new_session=True) as child:

        def settle(seconds: float) -> None:
            while select.select([master], [], [], seconds)[0]:
                stream.feed(os.read(master, 1 << 16))

        while not any(line.startswith(">") for line in screen.display) and child.poll() is None:
            settle(QUIET_SECONDS)
        for key in keys:
            os.write(master, key.encode())
            settle(QUIET_SECONDS / 4)
        settle(QUIET_SECONDS)
        child.kill()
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
    image.quantize(128).save(path, optimize=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for name, keys in SCREENS.items():
        paint(capture([sys.argv[1], "demo"], keys), Path(__file__).parent / f"{name}.png")
