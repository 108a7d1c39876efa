# Runs first when pip builds the package, and names all that the machine lacks in one message.
set(missing "")

find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
  list(APPEND missing pkg-config)
endif()

# Each is pkg-config's name for a library, or one of its headers, and then the Debian package.
set(needs
  epoxy=libepoxy-dev fmt=libfmt-dev fontconfig=libfontconfig-dev freetype2=libfreetype-dev fribidi=libfribidi-dev
  harfbuzz=libharfbuzz-dev libdeflate=libdeflate-dev libzip=libzip-dev libzstd=libzstd-dev re2=libre2-dev
  tbb=libtbb-dev tomlplusplus=libtomlplusplus-dev zlib=zlib1g-dev
  expat=libexpat1-dev libjpeg=libjpeg-dev libwebp=libwebp-dev gif_lib.h=libgif-dev
  civetweb.h=libcivetweb-dev fast_float/fast_float.h=libfast-float-dev
  csv.h=libcsv-dev utf8cpp/utf8.h=libutfcpp-dev
  protozero/pbf_reader.hpp=libprotozero-dev rapidjson/document.h=rapidjson-dev)
if(NOT DEFINED OPWEAVE_VIEWER OR OPWEAVE_VIEWER)
  list(APPEND needs glfw3=libglfw3-dev imgui=libimgui-dev)
endif()

foreach(need IN LISTS needs)
  string(REPLACE "=" ";" need ${need})
  list(POP_FRONT need name package)
  unset(found)
  if(name MATCHES "[.]h(pp)?$")
    find_path(found ${name} NO_CACHE)
  elseif(PKG_CONFIG_FOUND)
    execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --modversion ${name} OUTPUT_VARIABLE found ERROR_QUIET)
  endif()
  if(NOT found)
    list(APPEND missing ${package})
  endif()
endforeach()

find_path(font LiberationSans-Regular.ttf NO_CACHE PATHS ${OPWEAVE_FONTS_DIR} /usr/share/fonts
          PATH_SUFFIXES truetype/liberation2 truetype/liberation liberation-sans liberation)
if(NOT font)
  list(APPEND missing fonts-liberation2)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "opweave needs libraries that this machine lacks. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${missing}\n"
                      "Elsewhere, install the same libraries with their headers. Then run pip again.")
endif()
