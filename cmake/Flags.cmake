if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Assertions guard against our own mistakes, and stay in releases.
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE)

# Without contraction, vector and portable code give the same bits on every CPU.
add_compile_options(-ffp-contract=off -fno-math-errno)

# Tables of settings leave fields out, and functions behind a common interface ignore arguments.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla -Wno-missing-field-initializers
                    -Wno-unused-parameter)
# Whole-number constants are enumerators, and meet doubles as any int does.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-enum-float-conversion>)
if(TIRASIM_WERROR)
  add_compile_options(-Werror)
endif()

if(TIRASIM_SANITIZE)
  add_compile_options(-fsanitize=${TIRASIM_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=${TIRASIM_SANITIZE})
endif()
