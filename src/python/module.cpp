#include <system_error>

#include "host/base/version.hpp"
#include "src/python/binding.hpp"
#include "src/python/calls.hpp"

namespace strew::python {
namespace {

void translate(const std::exception_ptr& thrown, void* input_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(static_cast<PyObject*>(input_error), text_of(error.what()).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), text_of(error.what())).ptr());
  } catch (const std::runtime_error& error) {
    PyErr_SetObject(PyExc_RuntimeError, text_of(error.what()).ptr());
  }
}

void bind(nb::module_& module) {
  nb::set_leak_warnings(false);  // Other modules' globals may well hold a result at exit.
  PyObject* input_error = PyErr_NewExceptionWithDoc(
      "strew.InputError", "Something that was given is wrong. The message says where.", PyExc_ValueError, nullptr);
  module.attr("InputError") = nb::handle(input_error);
  nb::register_exception_translator(translate, input_error);
  module.attr("version") = text_of(kVersion);
  guard_forks();
  bind_scenes(module);
  bind_placing(module);
  bind_checking(module);
  bind_parts(module);
  bind_tables(module);
  bind_arrays(module);
  bind_device_results(module);
  bind_sampling(module);
}

}  // namespace
}  // namespace strew::python

// NOLINTNEXTLINE: nanobind's entry point.
NB_MODULE(_native, module) { strew::python::bind(module); }
