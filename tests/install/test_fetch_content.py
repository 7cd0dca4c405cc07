"""A C project takes aketls from a git URL, with the lines that docs/api.md gives."""

import re
import shutil

import pytest
from outside import HIDE_MPFR, example_server, must, shared_libraries
from programs import BUILD, FULL, SOURCE, SUITE, Identity


@pytest.mark.skipif(not FULL, reason="builds the library again; set AKETLS_FULL=1")
def test_project_builds_the_examples_with_only_a_c_compiler(tmp_path):
    project = shutil.copytree(SOURCE / "apps/examples", tmp_path / "project")
    fences = re.findall(r"```cmake\n(.*?)```", (SOURCE / "docs/api.md").read_text(), re.DOTALL)
    (lists,) = [fence for fence in fences if "FetchContent" in fence]
    # git clones the last commit, not the working tree.
    commit = must("git", "rev-parse", "HEAD", cwd=SOURCE).stdout.strip()
    lists = lists.replace("URL", SOURCE.as_uri()).replace("COMMIT", commit)
    (project / "CMakeLists.txt").write_text(lists)
    (project / "client.c").write_text(
        "#include <ake/ake15.h>\n#include <aketls/trust.h>\n" + (project / "client.c").read_text()
    )

    build = tmp_path / "build"
    shutil.copytree(BUILD / "download", build / "_deps/aketls-build/download")
    options = ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_COMPILER=/nonexistent", *HIDE_MPFR]
    must("cmake", "-G", "Ninja", "-S", project, "-B", build, *options, timeout=600)
    must("cmake", "--build", build, "--parallel", "2", timeout=1200)

    assert not re.search("_NTL_|GTest|OPENSSL", (build / "CMakeCache.txt").read_text())
    assert shared_libraries(build / "example-client") == {"libc.so.6"}
    must("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()

    for role in ("client", "server"):
        Identity.make(role, build / role)
    with example_server(build) as port:
        words = ["client.key", "client.crt", "server.crt", "server", "hello"]
        result = must(build / "example-client", port, *words, cwd=build)
    assert result.stdout == "hello\n" and f"CN=server with {SUITE}" in result.stderr
