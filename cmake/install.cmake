# What `cmake --install` and CPack ship: the program (component `program`), and the libraries with their
# headers and CMake package (component `library`).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS opweave COMPONENT program)
install(FILES LICENSE NOTICE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(FILES examples/attention.jaxpr examples/pipeline.dot examples/residual.json
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples COMPONENT program)

function(opweave_install_completion shell folder name)
  set(script ${PROJECT_BINARY_DIR}/completion.${shell})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:opweave>\" completion ${shell} OUTPUT_FILE \"${script}\"
                                COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
  install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name} COMPONENT program)
endfunction()
opweave_install_completion(bash bash-completion/completions opweave)
opweave_install_completion(fish fish/vendor_completions.d opweave.fish)
# Debian's zsh looks in one folder under /usr, and in the other under /usr/local.
opweave_install_completion(zsh zsh/vendor-completions _opweave)
opweave_install_completion(zsh zsh/site-functions _opweave)

# Headers include one another from the project's root, and users may put `opweave/` in front.
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/opweave)
foreach(name base core query structure style layout importers data render engine pipeline)
  set_target_properties(opweave_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS opweave_${name} EXPORT opweave COMPONENT library
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${headers})
endforeach()

# Installs the public headers, the released paths, and whatever those include. A released path that has moved is
# a header in compat/.
block()
  file(STRINGS compat/released_headers.txt wanted)
  list(APPEND wanted opweave/opweave.h)
  while(wanted)
    list(POP_FRONT wanted header)
    if(header IN_LIST installed)
      continue()
    endif()
    list(APPEND installed ${header})
    unset(path)
    find_file(path ${header} PATHS ${PROJECT_SOURCE_DIR}/compat ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}
              NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
    string(REGEX REPLACE "^opweave/" "" below ${header})
    cmake_path(GET below PARENT_PATH folder)
    install(FILES ${path} DESTINATION ${headers}/${folder} COMPONENT library)
    file(STRINGS ${path} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]*)\".*" "\\1")
    list(APPEND wanted ${includes})
  endwhile()
endblock()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/opweave)
configure_file(cmake/opweave-config.cmake.in opweave-config.cmake @ONLY)
write_basic_package_version_file(opweave-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT opweave NAMESPACE opweave:: FILE opweave-targets.cmake DESTINATION ${package} COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/opweave-config.cmake ${PROJECT_BINARY_DIR}/opweave-config-version.cmake
        DESTINATION ${package} COMPONENT library)

# The .deb holds the program.
set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};opweave;program;/")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The opweave project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "lays out and draws neural-network computation graphs")
set(CPACK_PACKAGE_DESCRIPTION "Reads jaxpr, ONNX, MLIR, HLO, DOT and other formats, and shows graphs of\nmillions of ops in a viewer or draws them as PNG, SVG or PDF.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# OpenGL, GLFW and fontconfig are loaded at run time, which dpkg-shlibdeps cannot see.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libfontconfig1, libgl1, libgl1-mesa-dri, libglfw3, libopengl0")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-dejavu-core, fonts-droid-fallback")
include(CPack)
