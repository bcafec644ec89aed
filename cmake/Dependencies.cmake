# Finds every library, and names all that are missing or too old in one message.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(CheckSymbolExists)

# Defines PkgConfig::NAME, and notes the version for the build's identity.
macro(tirasim_require name module least debian conda)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module}>=${least})
  list(APPEND TIRASIM_LIBRARY_VERSIONS "${name} ${${name}_VERSION}")
  if(NOT ${name}_FOUND)
    pkg_check_modules(old_${name} QUIET ${module})
    string(APPEND missing "\n  ${module} ${least} or later")
    if(old_${name}_VERSION)
      string(APPEND missing ", not ${old_${name}_VERSION}")
    endif()
    string(APPEND missing " (Debian: ${debian}; conda-forge: ${conda})")
  endif()
endmacro()

set(missing "")
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 9)
  string(APPEND missing "\n  GCC 9 or later, not ${CMAKE_C_COMPILER_VERSION}") # converts vectors
endif()

#               name     module    least  Debian           conda-forge
tirasim_require(expat    expat     2.4    libexpat1-dev    expat)    # limits the growth of entities
tirasim_require(fyaml    libfyaml  0.7.12 libfyaml-dev     libfyaml) # the oldest that was tried
tirasim_require(gsl      gsl       2.5    libgsl-dev       gsl)      # has gsl_stats_select
tirasim_require(jansson  jansson   2.13   libjansson-dev   jansson)  # has jansson_version_str
tirasim_require(muparser muparser  2.2.6  libmuparser-dev  muparser) # the oldest that was tried
tirasim_require(sqlite   sqlite3   3.35   libsqlite3-dev   sqlite)   # has RETURNING
tirasim_require(xxhash   libxxhash 0.8.1  libxxhash-dev    xxhash)   # 0.8.0 gives no version
tirasim_require(zlib     zlib      1.2.11 zlib1g-dev       zlib)     # the oldest that was tried

find_library(CSV_LIBRARY csv)
find_path(CSV_INCLUDE_DIR csv.h)
if(CSV_LIBRARY AND CSV_INCLUDE_DIR)
  include_directories(SYSTEM ${CSV_INCLUDE_DIR})
else()
  string(APPEND missing "\n  libcsv 3.0 or later (Debian: libcsv-dev; not on conda-forge)")
endif()

set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(memfd_create sys/mman.h HAS_MEMFD_CREATE)
if(NOT HAS_MEMFD_CREATE)
  string(APPEND missing "\n  glibc 2.27 or later")
endif()

if(missing)
  message(FATAL_ERROR "Missing or too old; docs/install.md says how to get them:${missing}")
endif()
