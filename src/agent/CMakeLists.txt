sb_program(sb-agent FOLDER libexec/sb SOURCES host_agent.cpp mailbox.cpp main.cpp relay.cpp LIBRARIES sb_os MPI::MPI_C)
target_compile_definitions(sb-agent PRIVATE OMPI_SKIP_MPICXX)

sb_program(sb-supervisor FOLDER libexec/sb SOURCES supervisor_main.cpp LIBRARIES sb_node)
sb_program(sb-ssh FOLDER libexec/sb SOURCES ssh_main.cpp LIBRARIES sb_os)
