tirasim_embed(tirasim_sim schema_files sim/results/schema.sql)

# Only tirasim-mpi links to MPI, and it is built only where MPI is installed.
get_target_property(sim_sources tirasim_sim SOURCES)
list(FILTER sim_sources EXCLUDE REGEX "study/ranks\\.c$")
set_target_properties(tirasim_sim PROPERTIES SOURCES "${sim_sources}")

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_executable(tirasim-mpi sim/cli/mpi_main.c sim/study/ranks.c)
  target_link_libraries(tirasim-mpi PRIVATE tirasim_sim MPI::MPI_C)
endif()
