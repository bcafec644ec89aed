tirasim_embed(tirasim_sim cluster_profiles sim/cluster/profiles/*.yaml)

# These loops are written to be unrolled and vectorised. Neither flag changes a result.
set_source_files_properties(sim/core/variates.c sim/cluster/dispatch.c
                            PROPERTIES COMPILE_OPTIONS -O3)
set_property(SOURCE sim/core/variates.c APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)
