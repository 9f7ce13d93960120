// The parts of strew._native. Its types are in strew/_native.pyi.
#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

#include "src/include/strew/strew.hpp"

namespace strew::python {

namespace nb = nanobind;

/// Messages quote paths, which need not be UTF-8.
inline nb::str text_of(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

template <typename List>
nb::list texts_of(const List& all) {
  nb::list texts;
  for (const auto& one : all) texts.append(text_of(one));
  return texts;
}

void bind_placing(nb::module_& module);
void bind_scenes(nb::module_& module);
void bind_checking(nb::module_& module);
void bind_parts(nb::module_& module);
void bind_tables(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_device_results(const nb::module_& module);
void bind_sampling(const nb::module_& module);

}  // namespace strew::python
