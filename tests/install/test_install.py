"""Installs aketls, moves it, and builds and runs the C examples against it outside the checkout."""

import re
import shutil
import subprocess

import pytest
from outside import HIDE_MPFR, compiler_flags, example_server, must
from programs import BUILD, FULL, SOURCE, SUITE

ROLES = ("client", "server")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    root = tmp_path_factory.mktemp("install")
    must("cmake", "--install", BUILD, "--prefix", root / "first")
    return (root / "first").rename(root / "moved")


def build_with_pkg_config(prefix, folder):
    for role in ROLES:
        must("cc", f"{role}.c", *compiler_flags(prefix), "-o", f"example-{role}", cwd=folder)
    must(
        "cc", "gauss.c", *compiler_flags(prefix, "aketls-gauss"), "-o", "example-gauss", cwd=folder
    )


def build_with_find_package(prefix, folder):
    must("cmake", "-G", "Ninja", ".", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=folder)
    must("cmake", "--build", ".", cwd=folder)


@pytest.fixture(scope="module", params=[build_with_pkg_config, build_with_find_package])
def examples(request, prefix, tmp_path_factory):
    """A folder with the built examples, and an identity for each role."""
    folder = shutil.copytree(SOURCE / "apps/examples", tmp_path_factory.mktemp("user") / "examples")
    request.param(prefix, folder)
    for role in ROLES:
        must(prefix / "bin/aketls", "keygen", role, cwd=folder)
    return folder


@pytest.fixture
def port(examples):
    with example_server(examples) as port:
        yield port


def test_examples_complete_a_handshake(examples, port):
    files = ["client.key", "client.crt", "server.crt"]
    result = must(examples / "example-client", port, *files, "server", "hello", cwd=examples)
    assert result.stdout == "hello\n"
    assert f"CN=server with {SUITE}" in result.stderr


def test_ordinary_calls_send_certificates_as_hashes(prefix, examples, port):
    flags = ["--key", "client.key", "--cert", "client.crt", "--trust", "server.crt"]
    argv = [prefix / "bin/aketls", "client", f"127.0.0.1:{port}", "--name", "server", *flags]
    result = must(*argv, input="hello", cwd=examples)
    assert result.stdout == "hello"
    assert int(re.search(r"(\d+) bytes", result.stderr)[1]) <= 27_000


def test_sampler_example_draws_and_refuses(examples):
    samples = [int(line) for line in must(examples / "example-gauss", "1e12").stdout.split()]
    assert len(set(samples)) == 10 and 1e10 < max(map(abs, samples)) < 1e13
    refusal = subprocess.run([examples / "example-gauss", "3,397"], capture_output=True, text=True)
    assert refusal.returncode == 1 and "ambiguous" in refusal.stderr


@pytest.mark.parametrize("packages", ["aketls aketls-gauss", "aketls-gauss aketls"])
def test_one_program_links_both_libraries(prefix, tmp_path, packages):
    (tmp_path / "both.c").write_text(
        "#include <ake/ake15.h>\n#include <gauss/gauss.h>\n#include <mbedtls/ssl.h>\n"
        "#include <stdio.h>\n"
        "int main(void) {\n"
        "    mbedtls_ssl_context ssl; gauss_sampler *sampler; int64_t sample;\n"
        "    mbedtls_ssl_init(&ssl); mbedtls_ssl_free(&ssl);\n"
        '    if (gauss_create(&sampler, &(gauss_config){.sigma = "3.2"}, NULL) ||\n'
        "        gauss_fill(&sample, 1, sampler)) return 1;\n"
        '    printf("%s %s", ake15_set_name(ake15_set_by_index(0)),\n'
        "           gauss_describe(sampler)->sigma);\n"
        "    gauss_free(sampler);\n"
        "}\n"
    )
    must("cc", "both.c", *compiler_flags(prefix, packages), "-o", "both", cwd=tmp_path)
    assert must(tmp_path / "both").stdout == "ake2048 3.2"


def test_package_says_that_the_paper_sets_need_mpfr(prefix, tmp_path):
    assert {"-lmpfr", "-lgmp", "-lm"} <= set(compiler_flags(prefix))
    folder = shutil.copytree(SOURCE / "apps/examples", tmp_path / "examples")
    argv = ["cmake", "-G", "Ninja", ".", f"-DCMAKE_PREFIX_PATH={prefix}", *HIDE_MPFR]
    result = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
    assert result.returncode != 0 and "needs MPFR" in result.stderr


@pytest.fixture(scope="module")
def lean_prefix(tmp_path_factory):
    """A build without the paper's sets, which neither finds MPFR and GMP nor can include them."""
    if not FULL:
        pytest.skip("builds everything again; set AKETLS_FULL=1")
    root = tmp_path_factory.mktemp("lean")
    (root / "include").mkdir()
    for header in ("mpfr.h", "gmp.h"):
        (root / "include" / header).write_text("#error not installed\n")
    shutil.copytree(BUILD / "download", root / "build/download")
    options = ["-DAKETLS_PAPER_SETS=OFF", "-DAKETLS_BUILD_TESTS=OFF", "-DCMAKE_BUILD_TYPE=None"]
    options += [f"-DCMAKE_{language}_FLAGS=-I{root}/include" for language in ("C", "CXX")]
    must("cmake", "-G", "Ninja", "-S", SOURCE, "-B", root / "build", *options, *HIDE_MPFR)
    must("cmake", "--build", root / "build", "--parallel", "2", timeout=1200)
    must("cmake", "--install", root / "build", "--prefix", root / "prefix")
    return root / "prefix"


def test_lean_library_needs_no_mpfr(lean_prefix, tmp_path):
    assert [path.name for path in (lean_prefix / "bin").iterdir()] == ["aketls"]
    assert [path.name for path in lean_prefix.rglob("*gauss*")] == ["gauss.c"]
    flags = compiler_flags(lean_prefix)
    assert [flag for flag in flags if flag.startswith("-l")] == ["-laketls"]

    folder = shutil.copytree(SOURCE / "apps/examples", tmp_path / "examples")
    must("cc", "client.c", *flags, cwd=folder)
    assert "mpfr" not in next(lean_prefix.rglob("libmbedtls.a")).read_text()
    must("cmake", "-G", "Ninja", ".", f"-DCMAKE_PREFIX_PATH={lean_prefix}", *HIDE_MPFR, cwd=folder)
    must("cmake", "--build", ".", cwd=folder)
    assert {path.name for path in folder.glob("example-*")} == {"example-client", "example-server"}

    with (folder / "CMakeLists.txt").open("a") as lists:
        lists.write("find_package(aketls REQUIRED COMPONENTS gauss)\n")
    result = subprocess.run(["cmake", "."], cwd=folder, capture_output=True, text=True)
    assert result.returncode != 0 and "needs MPFR" in result.stderr


@pytest.mark.parametrize("words", ["show a.key", "show a.crt", "keygen b --set paper-1"])
def test_lean_tool_says_why_it_lacks_a_paper_set(prefix, lean_prefix, tmp_path, words):
    must(lean_prefix / "bin/aketls", "keygen", "strong", "--set", "ake4096", cwd=tmp_path)
    must(prefix / "bin/aketls", "keygen", "a", "--set", "paper-1", cwd=tmp_path)
    argv = [lean_prefix / "bin/aketls", *words.split()]
    result = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode in (1, 2) and "AKETLS_PAPER_SETS" in result.stderr


def test_only_public_headers_are_installed(prefix):
    assert [path.name for path in (prefix / "include").iterdir()] == ["aketls"]
    installed = {path.name for path in (prefix / "include/aketls").iterdir()}
    assert installed == {"ake", "everest", "gauss", "mbedtls", "psa", "ca.h", "tls.h", "trust.h"}
    assert [path.name for path in (prefix / "include/aketls/gauss").iterdir()] == ["gauss.h"]


def test_own_headers_compile_and_link(prefix, tmp_path):
    (tmp_path / "sets.cpp").write_text(
        "#include <ake/ake15.h>\n#include <aketls/tls.h>\n#include <cstdio>\n"
        "int main() { std::puts(ake15_set_name(ake15_set_by_index(0)));\n"
        "             std::puts(aketls_alert_name(48)); }\n"
    )
    must("c++", "sets.cpp", *compiler_flags(prefix), "-o", "sets", cwd=tmp_path)
    assert must(tmp_path / "sets").stdout == "ake2048\nunknown_ca\n"


def test_package_files_name_no_path_of_the_build(prefix):
    files = [*prefix.rglob("*.pc"), *prefix.rglob("*.cmake")]
    assert len(files) == 8
    for file in files:
        assert str(SOURCE) not in file.read_text() and str(BUILD) not in file.read_text()


def test_drop_in_prefix_passes_for_mbed_tls(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(unchanged C)\n"
        "find_path(headers mbedtls/ssl.h)\ninclude_directories(${headers})\n"
        "foreach(name mbedtls mbedx509 mbedcrypto)\n"
        "  find_library(${name}_file ${name})\n  link_libraries(${${name}_file})\nendforeach()\n"
        "add_executable(suite suite.c)\n"
    )
    (tmp_path / "suite.c").write_text(
        "#include <mbedtls/ssl.h>\n#include <stdio.h>\n"
        "int main(void) {\n"
        "    puts(mbedtls_ssl_get_ciphersuite_name(MBEDTLS_TLS_AKE15_WITH_AES_128_GCM_SHA256));\n"
        "    return mbedtls_pk_info_from_type(MBEDTLS_PK_AKE15) == NULL;\n"
        "}\n"
    )
    build_with_find_package(next(prefix.glob("lib*/aketls")), tmp_path)
    assert must(tmp_path / "suite").stdout == f"{SUITE}\n"


def test_lab_runs(prefix):
    assert "ake2048-pinned" in must(prefix / "bin/aketls-lab", "handshake", "--count", "1").stdout
