sb_program(sb-agent FOLDER libexec/sb SOURCES host_agent.cpp mailbox.cpp main.cpp relay.cpp LIBRARIES sb_node MPI::MPI_C)
target_compile_definitions(sb-agent PRIVATE OMPI_SKIP_MPICXX)
