# tirasim_part(FOLDER [USES PART...] [LINKS LIBRARY...]) makes a static library of the C files in
# and under a folder. That of sim/core is tirasim_core, and later parts name it as `core`.
function(tirasim_part folder)
  cmake_parse_arguments(PARSE_ARGV 1 PART "" "" "USES;LINKS")
  cmake_path(GET folder FILENAME name)
  set(target tirasim_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "(main|mpi_ranks)\\.c$") # these go into programs
  list(TRANSFORM PART_USES PREPEND tirasim_)
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${PART_USES} ${PART_LINKS})
  tirasim_vector_loops(${target} ${sources})

  # For tests/layout.cmake: the part's own folder, and then the others that it may include.
  set(folders ${folder})
  foreach(used IN LISTS PART_USES)
    get_target_property(more ${used} INCLUDABLE_FOLDERS)
    list(APPEND folders ${more})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  set_target_properties(${target} PROPERTIES INCLUDABLE_FOLDERS "${folders}")
  list(JOIN folders "," folders)
  set_property(GLOBAL APPEND PROPERTY TIRASIM_PARTS ${folders})
endfunction()

# Each *_loops.c is compiled once more for each wider set of instructions (sim/core/vectors.h).
# The loops are written to be unrolled and vectorised. No flag changes a result. Clang would warn of
# each loop that it leaves scalar in spite of a hint, as it must where the instructions are lacking.
function(tirasim_vector_loops target)
  set(loops ${ARGN})
  list(FILTER loops INCLUDE REGEX "_loops\\.c$")
  if(NOT loops)
    return()
  endif()
  set_property(SOURCE ${loops} APPEND PROPERTY COMPILE_OPTIONS -O3 -fno-trapping-math
               $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set(AVX2_FLAGS -mavx2 -mtune=skylake)
    set(AVX512_FLAGS -mavx512f -mavx512vl -mavx512dq -mtune=icelake-server
                     -mprefer-vector-width=512)
  endif()
  foreach(path AVX2 AVX512)
    add_library(${target}_${path} OBJECT ${loops})
    target_compile_options(${target}_${path} PRIVATE -DCOMPILING_${path} ${${path}_FLAGS})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${path}>)
  endforeach()
endfunction()
