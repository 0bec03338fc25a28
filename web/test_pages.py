"""Plays each page of the web demo in headless Chromium, and leaves screenshots in a folder.

python3 web/test_pages.py SITE SCREENSHOTS
"""

import functools
import http.server
import io
import re
import shutil
import sys
import threading
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

# Everything is drawn in software, at a frame or two a second.
PATIENCE = 120
SIZE = {"width": 1280, "height": 720}


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Tab:
    def __init__(self, browser, address, shots):
        permissions = ["clipboard-read", "clipboard-write"]
        self.page = browser.new_context(viewport=SIZE, permissions=permissions).new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.address, self.shots, self.lines, self.errors = address, shots, [], []
        self.page.on("console", self.hear)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def hear(self, message):
        self.lines.append(message.text)
        # Bevy logs its errors as ordinary lines.
        if message.type == "error" or "ERROR" in message.text:
            self.errors.append(message.text)

    def until(self, what, test):
        deadline = time.monotonic() + PATIENCE
        while not (found := test()):
            assert not self.errors, self.errors
            assert time.monotonic() < deadline, f"no {what} after {self.lines[-5:]}"
            self.frames(1)
        return found

    def frames(self, count):
        for _ in range(count):
            self.page.evaluate("new Promise(requestAnimationFrame)")

    def logged(self, pattern):
        found = self.until(pattern, lambda: re.search(pattern, "\n".join(self.lines)))
        self.lines.clear()
        return found

    def shot(self, name):
        return Image.open(io.BytesIO(self.page.screenshot(path=self.shots / f"{name}.png")))

    def open(self, name, link=""):
        self.page.goto("about:blank")
        self.lines.clear()
        self.page.goto(f"{self.address}/{name}/{link}")
        self.page.wait_for_selector("main", state="hidden")
        # Panels keep to the edges.
        middle = (360, 160, 920, 560)
        self.until("picture", lambda: not self.shot(name).crop(middle).getcolors(8))
        self.frames(5)

    def press(self, key):
        self.page.keyboard.press(key)
        self.frames(3)

    def drag(self, start, end):
        for act in [
            lambda: self.page.mouse.move(*start),
            self.page.mouse.down,
            lambda: self.page.mouse.move(*end),
            self.page.mouse.up,
        ]:
            act()
            self.frames(2)

    def click(self, *place):
        self.page.mouse.move(*place)
        self.frames(2)
        self.page.mouse.click(*place)
        self.frames(3)

    def save(self):
        self.press("F5")
        return self.logged(r"Saved\. The checksum is (\w+)")[1]

    def check_reload(self, name):
        saved = self.save()
        self.shot(f"{name}-saved")
        self.open(name)
        self.press("F9")
        assert self.logged(r"Loaded\. The checksum is (\w+)")[1] == saved
        self.frames(5)
        self.shot(f"{name}-loaded")


def solar_system(tab):
    tab.open("solar_system")
    tab.click(640, 360)
    tab.logged("Flying to Sun")
    tab.check_reload("solar_system")

    tab.open("solar_system", "?date=2000-01-21T04:44")
    tab.logged("Arrived on 2000-01-21 04:44 UTC")
    tab.frames(15)
    tab.shot("solar_system-date")
    # Markup in a link is only a date that cannot be read.
    tab.open("solar_system", "?date=<img src=x onerror=console.error(1)>")
    tab.logged("is not a date")
    assert tab.page.locator("img").count() == 0


def spaceflight(tab):
    tab.open("spaceflight")
    tab.press("p")
    tab.frames(10)
    tab.press("m")
    tab.click(640, 360)
    tab.check_reload("spaceflight")


def slingshot(tab):
    tab.open("slingshot")
    before = tab.save()
    tab.drag((490, 330), (520, 250))
    assert tab.save() != before, "the planet was not moved"

    tab.check_reload("slingshot")

    tab.page.evaluate("localStorage.clear()")
    tab.open("slingshot")
    tab.drag((300, 500), (240, 596))

    # The button works once the ship is in the goal.
    def copy():
        tab.click(1150, 28)
        return tab.page.evaluate("navigator.clipboard.readText()")

    code = tab.until("code", copy)

    assert code.startswith("orrery") and "+" in code, code
    tab.shot("slingshot-won")
    tab.click(640, 700)
    tab.press("Control+v")
    tab.logged("The ghost starts")
    tab.open("slingshot", f"#code={code}")
    tab.logged("The ghost starts")
    tab.open("slingshot", f"#code={code[:-9]}")
    tab.logged("No ghost")


def main(site, shots, *names):
    Path(shots).mkdir(parents=True, exist_ok=True)
    server = http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Files, directory=site)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or sys.exit("chromium is not on the path")
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--enable-unsafe-swiftshader"]
        )
        for play in [slingshot, solar_system, spaceflight]:
            if not names or play.__name__ in names:
                tab = Tab(browser, f"http://127.0.0.1:{server.server_port}", Path(shots))
                play(tab)
                assert not tab.errors, tab.errors
                tab.page.close()
                print(f"{play.__name__}: ok")


if __name__ == "__main__":
    main(*sys.argv[1:])
