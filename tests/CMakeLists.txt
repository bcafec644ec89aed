pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC tirasim_cli PkgConfig::cmocka)
if(cmocka_VERSION VERSION_GREATER_EQUAL 2) # it deprecates assertions whose successors 1.1 lacks
  target_compile_options(test_support PUBLIC -Wno-deprecated-declarations)
endif()

# Each file is a program: unit/events.c becomes unit_events.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*.c e2e/*.c)
foreach(source IN LISTS tests)
  string(REGEX REPLACE "(.*)/(.*)\\.c" "\\1_\\2" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
  if(source MATCHES "^e2e/")
    add_dependencies(${name} tirasim)
  endif()
endforeach()
target_link_libraries(unit_sim_library PRIVATE tirasim-sim)
add_dependencies(unit_sim_library tirasim)

get_property(parts GLOBAL PROPERTY TIRASIM_PARTS)
add_test(NAME layout WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND ${CMAKE_COMMAND} "-DPARTS=${parts}" -P tests/layout.cmake)

# $TIRASIM_PYTHON may name a Python that has Gymnasium.
add_test(NAME python COMMAND sh -c [[exec "${TIRASIM_PYTHON:-python3}" "$@"]] sh -B -m unittest
                             discover --verbose --start-directory ${PROJECT_SOURCE_DIR}/python/tests)
set_tests_properties(python PROPERTIES TIMEOUT 900 ENVIRONMENT
  "TIRASIM=$<TARGET_FILE:tirasim>;PYTHONPATH=${PROJECT_SOURCE_DIR}/python")
if(TIRASIM_SANITIZE MATCHES address)
  # ASan must be loaded first, with the C++ library whose exceptions it intercepts. Python leaks by
  # design, so it is unit_sim_library that finds the library's leaks.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE asan
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  set_property(TEST python e2e_manual APPEND PROPERTY ENVIRONMENT
               "LD_PRELOAD=${asan} libstdc++.so.6" ASAN_OPTIONS=detect_leaks=0)
endif()

set_source_files_properties(support/paths.c PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\"")

file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.c)
list(FILTER benchmarks EXCLUDE REGEX "yardstick\\.c$")
add_executable(yardstick bench/yardstick.c)
target_link_libraries(yardstick PRIVATE PkgConfig::gsl)
add_executable(tirasim-bench ${benchmarks})
target_link_libraries(tirasim-bench PRIVATE test_support)
set_target_properties(tirasim-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(tirasim-bench tirasim yardstick)
