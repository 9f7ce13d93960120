"""The manual's examples run, in each page's order, from a folder that stands for the repository's root.

A scene whose first line is `# NAME.yaml` is saved for the commands after it. Any other is placed on its own.
"""

import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# The starts of the lines that are not run here.
NOT_RUN = (
    *("./dev ", "python3 -m venv ", "pip install ", "cmake ", "pixi run "),  # They build or install.
    *("find_package(strew ", "target_link_libraries("),  # tests/consumer has them.
    *("bench/", "python3 bench/", "build/strew_bench"),  # Benchmarks.
    "build/gpu-check/",  # For a machine with a GPU.
    "strew run world.yaml -o out/world ",  # Minutes, and 24 GB.
    "strew run samples/forest.yaml -o out/forest --watch",  # It never ends; tests/cli/test_watch.py runs its like.
)

# What the C++ examples leave to their reader.
GAME = """
int planted = 0;
void plant(double, double, int) { ++planted; }
void show_bar(double) {}
void draw_frame() {}
"""


def examples_of(page):
    return re.findall(r"^ *```(\w*)\n(.*?)^ *```$", page.read_text(), re.DOTALL | re.MULTILINE)


def shell(line):
    path = f"{BUILD}{os.pathsep}{os.environ['PATH']}"
    process = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", line], capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    assert process.returncode == 0, line + "\n" + process.stdout + process.stderr
    return process.stdout


def run_scene(text, number, later):
    if named := re.match(r"# (\S+\.yaml)\n", text):
        Path(named[1]).write_text(text)
        assert any(named[1] in other for _, other in later), f"nothing runs {named[1]}"
    else:
        Path("scene.yaml").write_text(text)
        shell(f"strew run scene.yaml -o out/example{number} --strict --no-preview")


def run_transcript(text):
    before, *steps = re.split(r"^\$ ", text, flags=re.MULTILINE)
    assert steps and not before
    for step in steps:
        line, _, printed = step.partition("\n")
        assert shell(line) == printed


def run_cpp(texts):
    lines = "".join(texts).splitlines()
    includes, body = ("\n".join(line for line in lines if line.startswith("#") == top) for top in (True, False))
    Path("game.cpp").write_text(f"{includes}{GAME}int main() {{\n{body}\nreturn planted == 0;\n}}\n")
    Path("include").mkdir()
    Path("include/strew").symlink_to(ROOT / "src/include/strew")
    compiler = ["c++", "-std=c++20", "-Iinclude", f"-I{ROOT}", "game.cpp", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}"]
    subprocess.run([*compiler, "-lstrew", "-o", "game"], check=True)
    shell("./game")


def check_outputs():
    for path in Path().glob("out/*/placements.npy"):
        shell(f"strew verify {path.parent}")
        manifest = json.loads(path.with_name("manifest.json").read_text())
        assert manifest["warnings"] == []
        assert all(layer["placed"] > 0.97 * layer["requested"] > 0 for layer in manifest["layers"]), path.parent


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in page.read_text()], ids=lambda page: page.stem)
def test_a_pages_examples_run_and_their_outputs_verify(page, script):
    Path("build").symlink_to(BUILD)
    examples = examples_of(page)
    assert 2 * len(examples) == page.read_text().count("```")
    programs = defaultdict(list)  # A page's snippets in one language build on each other.
    for number, (language, text) in enumerate(examples):
        if language == "yaml":
            run_scene(text, number, examples[number + 1 :])
        elif language == "console":
            run_transcript(text)
        elif language in ("python", "cpp"):
            programs[language].append(text)
        elif lines := [line for line in text.splitlines() if not line.startswith(NOT_RUN)]:
            assert language == "sh", f"nothing here runs an example in '{language}'"
            shell("\n".join(lines))
    if programs["python"]:
        # Dask's workers import the script, and must not repeat the earlier examples.
        script(f"if __name__ == '__main__':\n    exec({''.join(programs['python'])!r})")
    if programs["cpp"]:
        run_cpp(programs["cpp"])
    check_outputs()


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links_of(page):
    """The file and the anchor of each link within the repository."""
    targets = re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", re.sub(r"`[^`]*`", "", prose_of(page)))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in targets]


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(page.name, *link) for page in PAGES for link in links_of(page)]
    assert sum(bool(anchor) for _, _, anchor in links) > len(PAGES)
    assert [link for link in links if not link[1].exists() or (link[2] and link[2] not in anchors_of(link[1]))] == []


def test_the_readme_links_every_page():
    assert {file for file, _ in links_of(PAGES[0])} >= set(PAGES[1:])


USER_PAGES = [page for page in PAGES[1:] if page.name != "design.md"]


@pytest.mark.parametrize("page", USER_PAGES, ids=lambda page: page.stem)
def test_a_user_page_opens_with_a_picture_a_caption_and_a_paragraph(page):
    _title, picture, caption, paragraph, *_ = page.read_text().split("\n\n")
    shown = re.fullmatch(r"!\[[^]]+\]\((images/[\w-]+\.(?:png|svg))\)", picture)
    assert shown, picture
    assert 0 < (page.parent / shown[1]).stat().st_size < 100_000
    assert caption.startswith("*") and caption.endswith("*")
    assert not paragraph.startswith(("#", "|", "```", "- "))
