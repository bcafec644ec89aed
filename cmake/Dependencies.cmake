find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Defines PkgConfig::NAME, and notes the version for the build's identity.
macro(tirasim_require name module)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${module})
  list(APPEND TIRASIM_LIBRARY_VERSIONS "${name} ${${name}_VERSION}")
endmacro()

tirasim_require(expat expat)
tirasim_require(fyaml libfyaml)
tirasim_require(gsl gsl)
tirasim_require(jansson jansson)
tirasim_require(muparser muparser)
tirasim_require(sqlite sqlite3)
tirasim_require(xxhash libxxhash)
tirasim_require(zlib zlib)
find_library(CSV_LIBRARY csv REQUIRED)
