import subprocess

from test_maps import FIELD, collection, scatter_in


def call(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_installed_package_serves_a_program_and_the_command(strew):
    prefix, build = strew.folder / "prefix", strew.folder / "consumer"
    call("cmake", "--install", strew.build, "--prefix", prefix)
    call("cmake", "-G", "Ninja", "-S", strew.root / "tests/consumer", "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", build)
    strew.write("field.geojson", collection(FIELD))
    scene = strew.write("scene.json", scatter_in("field.geojson"))

    digest = strew.place(scene, "--seed", 7).manifest["digest"]
    assert call(build / "consumer", scene).split() == ["500", digest]
    assert subprocess.run([build / "consumer", strew.write("bad.yaml", "lairs: []")]).returncode == 2
    call(prefix / "bin/strew", "run", scene, "-o", strew.folder / "installed", "--seed", "7")
    assert digest in (strew.folder / "installed/manifest.json").read_text()
    assert "libcudart" not in call("ldd", prefix / "bin/strew")
