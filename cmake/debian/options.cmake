# CPack reads this once for each kind of package.
if(CPACK_GENERATOR STREQUAL DEB)
  # Debian's lrzsz has /usr/bin/sb, so the package stays out of /usr and postinst makes links in /usr/local.
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/sb)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/postinst ${CMAKE_CURRENT_LIST_DIR}/prerm)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The sb authors")
  set(CPACK_DEBIAN_PACKAGE_SECTION admin)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ibverbs-providers, openssh-client")
endif()
