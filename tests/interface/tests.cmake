add_mode(interface.record RANKS 1 SET PHORUS_DEVICE=cpu
         RUN ${CMAKE_CURRENT_LIST_DIR}/run.sh ${PROJECT_BINARY_DIR} --compiler ${CMAKE_C_COMPILER}
             --mpiexec ${MPIEXEC_EXECUTABLE})
add_mode(interface.breaks RANKS 1 SET PHORUS_DEVICE=cpu CC=${CMAKE_C_COMPILER}
         RUN ${CMAKE_CURRENT_LIST_DIR}/test_breaks.sh ${PROJECT_BINARY_DIR} ${retina} ${MPIEXEC_EXECUTABLE})
