"""A page that `strew view` wrote, as its user sees and works it."""

import io
import re

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 800, 600  # Of the map. The panel takes 300 more.


class Viewer:
    def __init__(self, page, path):
        self.page = page
        page.set_viewport_size({"width": WIDTH + 300, "height": HEIGHT})
        page.goto(path.as_uri())
        self.settle()

    def settle(self):
        """Events arrive with the next frame, and then the page says whether it is still drawing."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.page.wait_for_selector("body[data-state=ready], body[data-state=failed]")
        assert self.page.get_attribute("body", "data-state") == "ready", self.text("#notice")

    def text(self, selector):
        return self.page.text_content(selector)

    def counts(self, name):
        """Of the layers, levels, legend or refusals."""
        names, counts = (self.page.locator(f"#{name} li .{part}").all_text_contents() for part in ("name", "count"))
        return {name: int(count.replace(",", "")) for name, count in zip(names, counts, strict=True)}

    def in_view(self):
        return int(re.match(r"[\d,]+", self.text("#in-view"))[0].replace(",", ""))

    def look_at(self, x, y, width):
        """Returns a function from the scene's coordinates to the pixel that they should then have."""
        self.page.evaluate(
            """(hash) => new Promise((done) => {
              addEventListener("hashchange", () => done(), { once: true });
              location.hash = hash;
            })""",
            f"{x},{y},{width}",
        )
        self.settle()
        return lambda u, v: (float(WIDTH / 2 + (u - x) * WIDTH / width), float(HEIGHT / 2 - (v - y) * WIDTH / width))

    def point_under(self, x, y):
        self.page.mouse.move(x, y)
        self.settle()
        return tuple(map(float, self.text("#cursor").split(",")))

    def record_at(self, x, y):
        self.page.keyboard.press("Escape")
        self.page.mouse.click(x, y)
        return self.record()

    def record(self):
        names, values = (self.page.locator(f"#record {cell}").all_text_contents() for cell in ("th", "td"))
        return dict(zip(names, values, strict=True))

    def find(self, text):
        """Types into the search box and presses Enter. Returns the names and notes that it lists."""
        self.page.fill("#find", "")
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")
        self.settle()
        return list(
            zip(*(self.page.locator(f"#found .{part}").all_text_contents() for part in ("name", "aside")), strict=True)
        )

    def choose(self, name, option):
        self.page.select_option(f"#{name}", option)
        self.page.focus("#map")
        self.settle()

    def ticks(self, name):
        return self.page.locator(f"#{name} input").evaluate_all("(all) => all.map((one) => one.checked)")

    def swatches(self):
        styles = self.page.locator("#legend .swatch").evaluate_all("(all) => all.map((one) => one.style.background)")
        colours = [list(map(int, re.findall(r"\d+", style))) for style in styles]
        return dict(zip(self.counts("legend"), colours, strict=True))

    def toggle(self, name, index):
        self.page.locator(f"#{name} input").nth(index).click()
        self.settle()

    def picture(self):
        shot = self.page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": HEIGHT})
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)
