# tirasim_embed(TARGET SYMBOL PATTERN...) builds files into a target, as the array
# `const EmbeddedFile SYMBOL[]` of base/embedded.h. The build runs this file as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(tirasim_embed target symbol)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/${symbol}.c)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} "-DFILES=${files}" -DOUTPUT=${output}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

set(source "#include \"base/embedded.h\"\n\nconst EmbeddedFile ${SYMBOL}[] = {\n")
foreach(path IN LISTS FILES)
  get_filename_component(name ${path} NAME)
  file(SIZE ${path} size)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND source "    {\"${name}\", \"${bytes}\", ${size}},\n")
endforeach()
file(WRITE ${OUTPUT} "${source}    {0},\n};\n")
