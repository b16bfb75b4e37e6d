"""Packages the checkout that this file is in: `conan create packaging/conan`."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy


class Cqlpp(ConanFile):
    name = "cqlpp"
    description = "A C++23 driver for Apache Cassandra and ScyllaDB"
    license = "Apache-2.0"
    topics = ("cassandra", "scylladb", "cql", "database")
    package_type = "library"
    settings = ("os", "arch", "compiler", "build_type")

    # Conan reads these from the class.
    options = {name: [True, False] for name in ("shared", "with_server", "with_uv")}  # noqa: RUF012
    default_options = dict.fromkeys(options, False)

    def set_version(self):
        project = (Path(self.recipe_folder) / "../../CMakeLists.txt").read_text()
        self.version = re.search(r"project\(cqlpp VERSION (\S+)", project)[1]

    def export_sources(self):
        checkout = Path(self.recipe_folder).parents[1]
        for name in ("CMakeLists.txt", "LICENSE"):
            copy(self, name, checkout, self.export_sources_folder, excludes="*/*")
        for name in ("cmake", "include", "src"):
            copy(self, "*", checkout / name, Path(self.export_sources_folder) / name)

    def layout(self):
        cmake_layout(self)

    def requirements(self):
        self.requires("boost/[>=1.81.0 <2]", transitive_headers=True, libs=False)
        # The CMake package of a static cqlpp looks for each of these again, headers included.
        again = {} if self.options.shared else {"transitive_headers": True}
        self.requires("openssl/[>=3 <4]", **again)
        self.requires("spdlog/[>=1.10.0 <2]", **again)  # which chooses the version of fmt
        self.requires("isa-l/[>=2.30.0 <3]", **again)
        self.requires("lz4/[>=1.9.4 <2]", **again)
        self.requires("snappy/[>=1.1.9 <2]", **again)
        if self.options.with_uv:
            self.requires("libuv/[>=1.44.2 <2]", transitive_headers=True, transitive_libs=True)
        if self.options.with_server:
            self.requires("cli11/[>=2.1.2 <3]", visible=False)

    def validate(self):
        check_min_cppstd(self, 23)

    def generate(self):
        CMakeDeps(self).generate()
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables.update(
            BUILD_TESTING=False,
            CQLPP_BUILD_EXAMPLES=False,
            CQLPP_BUILD_SERVER=bool(self.options.with_server),
            CQLPP_BUILD_UV=bool(self.options.with_uv),
        )
        toolchain.generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self):
        CMake(self).install()
        copy(self, "LICENSE", self.source_folder, Path(self.package_folder) / "licenses")

    def package_info(self):
        # CMake uses the package that cqlpp installs, so the targets are the same as without Conan.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/cqlpp"]
        self.cpp_info.libs = ["cqlpp_uv"] if self.options.with_uv else []
        self.cpp_info.libs += ["cqlpp_testing", "cqlpp"]
        self.cpp_info.system_libs = ["pthread"]
