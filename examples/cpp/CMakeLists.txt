cmake_minimum_required(VERSION 3.22)
project(fit_a_line LANGUAGES CXX)

find_package(tensorglass REQUIRED)

add_executable(fit_a_line fit_a_line.cc)
target_link_libraries(fit_a_line PRIVATE tensorglass::writer)
