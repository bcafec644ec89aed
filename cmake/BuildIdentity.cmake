# Defines the strings of base/build.h. They are part of each run's key, so that an edited engine is
# never answered from old rows. The build runs this file as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(tirasim_build_identity target)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
         base/*.[ch] models/*.[ch] sim/*.[ch] sim/*.yaml sim/*.sql cmake/*.cmake)
    list(APPEND sources CMakeLists.txt)
    string(TOUPPER ${CMAKE_BUILD_TYPE} type)
    string(JOIN " " compiler ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} ${CMAKE_C_FLAGS}
           ${CMAKE_C_FLAGS_${type}} ${TIRASIM_SANITIZE})
    string(JOIN ", " libraries ${TIRASIM_LIBRARY_VERSIONS})
    set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/build.c)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" -DVERSION=${PROJECT_VERSION}
              "-DCOMPILER=${compiler}" "-DLIBRARIES=${libraries}" -DOUTPUT=${output}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${sources}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

foreach(path IN LISTS SOURCES)
  file(SHA256 ${path} hash)
  string(APPEND hashes "${path} ${hash}\n")
endforeach()
string(SHA256 hash "${hashes}")
string(REGEX REPLACE "([\\\"])" "\\\\\\1" COMPILER "${COMPILER}")
file(WRITE ${OUTPUT} "#include \"base/build.h\"

const char build_version[] = \"${VERSION}\";
const char build_sources[] = \"${hash}\";
const char build_compiler[] = \"${COMPILER}\";
const char build_libraries[] = \"${LIBRARIES}\";
")
