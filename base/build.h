/* What this program was built from. cmake/BuildIdentity.cmake writes the definitions. */
#pragma once

extern const char build_version[];
extern const char build_sources[];   /* a hash of every source and embedded file */
extern const char build_compiler[];  /* its name, version and flags */
extern const char build_libraries[]; /* their versions at build time */
