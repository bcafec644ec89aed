# With TIRASIM_FUZZ the targets in tests/fuzz/ link to libFuzzer; tests/fuzz/run drives them.
# Otherwise they are tests that go once through their seeds, past findings among them.
option(TIRASIM_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)
if(NOT TIRASIM_FUZZ AND NOT TIRASIM_TESTS)
  return()
endif()

enable_testing()
foreach(target traces study decide)
  add_executable(fuzz_${target} tests/fuzz/${target}.c)
  target_link_libraries(fuzz_${target} PRIVATE tirasim_sim)
  if(TIRASIM_FUZZ)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${target} PRIVATE tests/fuzz/once.c)
    file(GLOB seeds CONFIGURE_DEPENDS tests/fuzz/seeds/${target}-*/*)
    add_test(NAME fuzz_${target} COMMAND fuzz_${target} ${seeds})
  endif()
endforeach()
