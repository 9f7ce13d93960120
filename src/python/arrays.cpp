// Arrays that cross to and from other libraries by DLPack. strew/_arrays.py has the protocol, and these are its parts.
#include "src/python/arrays.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "kernels/cuda/runtime/device.hpp"
#include "src/python/calls.hpp"

namespace strew::python {
namespace {

using Code = nb::dlpack::dtype_code;

/// As NumPy names it.
std::string name_of_type(nb::dlpack::dtype type) {
  const std::string bits = std::to_string(type.bits) + (type.lanes == 1 ? "" : "x" + std::to_string(type.lanes));
  switch (static_cast<Code>(type.code)) {
    case Code::Bool:
      return type.bits == 8 && type.lanes == 1 ? "bool" : "bool" + bits;
    case Code::Int:
      return "int" + bits;
    case Code::UInt:
      return "uint" + bits;
    case Code::Float:
      return "float" + bits;
    case Code::Bfloat:
      return "bfloat" + bits;
    default:
      return "another type of " + bits + " bits";
  }
}

/// `kind` is NumPy's letter.
nb::dlpack::dtype type_of_kind(char kind, int item_bytes) {
  const Code code = kind == 'b' ? Code::Bool : kind == 'i' ? Code::Int : kind == 'u' ? Code::UInt : Code::Float;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * item_bytes), 1};
}

/// `source` is a DLPack capsule or a NumPy array.
void make_view(View* view, nb::handle source) {
  if (nb::ndarray<> writable; nb::try_cast(source, writable, false)) {
    std::construct_at(view, View{nb::ndarray<nb::ro>(writable), true});
  } else if (nb::ndarray<nb::ro> readable; nb::try_cast(source, readable, false)) {
    std::construct_at(view, View{readable, false});
  } else {
    throw nb::buffer_error("it is not an array that DLPack can describe");
  }
}

bool is_dense(const View& view) {
  if (view.array.size() == 0) return true;
  std::int64_t stride = 1;
  for (std::size_t axis = view.array.ndim(); axis-- > 0;) {
    if (view.array.shape(axis) > 1 && view.array.stride(axis) != stride) return false;
    stride *= static_cast<std::int64_t>(view.array.shape(axis));
  }
  return reinterpret_cast<std::uintptr_t>(view.array.data()) % std::max<std::size_t>(view.array.itemsize(), 1) == 0;
}

nb::tuple shape_of(const View& view) {
  nb::list shape;
  for (std::size_t axis = 0; axis < view.array.ndim(); ++axis) shape.append(view.array.shape(axis));
  return nb::tuple(shape);
}

using HostArray = nb::ndarray<nb::c_contig, nb::device::cpu>;

void download(const View& view, const HostArray& host, std::uintptr_t stream) {
  if (!view.is_on_device() || !is_dense(view) || host.nbytes() != view.array.nbytes())
    throw std::invalid_argument("the arrays of a download do not match");
  call([&](const std::stop_token& /*stop*/) {
    cuda::download_on(view.array.device_id(), stream_at(stream), {static_cast<std::byte*>(host.data()), host.nbytes()},
                      view.array.data());
  });
}

/// What a borrower's array keeps alive.
struct Loan {
  nb::object memory;
  std::optional<std::uintptr_t> stream;
  nb::object stream_owner;
};

void end_loan(void* held) noexcept {
  const std::unique_ptr<Loan> loan(static_cast<Loan*>(held));
  if (loan->stream) nb::inst_ptr<cuda::LentMemory>(loan->memory)->end_loan(stream_at(*loan->stream));
}

/// With no stream, the borrower orders its own work.
nb::ndarray<nb::array_api> lend(nb::pointer_and_handle<cuda::LentMemory> memory, std::size_t offset,
                                const std::vector<std::size_t>& shape, char kind, int item_bytes,
                                std::optional<std::uintptr_t> stream, nb::handle stream_owner) {
  if (stream) memory.p->last_write().hold_back(stream_at(*stream));
  const nb::capsule loan(new Loan{nb::borrow(memory.h), stream, nb::borrow(stream_owner)}, end_loan);
  return {memory.p->data() + offset, shape.size(),      shape.data(), loan, nullptr, type_of_kind(kind, item_bytes),
          nb::device::cuda::value,   memory.p->device()};
}

std::shared_ptr<cuda::LentMemory> make_memory(int device, std::size_t bytes, const void* host) {
  return result_of([&] { return std::make_shared<cuda::LentMemory>(device, bytes, host); });
}

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::class_<View>(module, "View")
      .def("__init__", make_view)
      .def_ro("is_writable", &View::is_writable)
      .def_prop_ro("is_dense", is_dense)
      .def_prop_ro("shape", shape_of)
      .def_prop_ro("dtype", [](const View& view) { return name_of_type(view.array.dtype()); })
      .def("download", download);
  nb::class_<cuda::LastWrite>(module, "LastWrite")
      .def(nb::init<int>())
      .def("hold_back",
           [](const cuda::LastWrite& write, std::uintptr_t stream) { write.hold_back(stream_at(stream)); });
  nb::class_<cuda::LentMemory>(module, "Memory")
      .def_prop_ro("gpu", &cuda::LentMemory::device)
      .def_prop_ro("last_write", &cuda::LentMemory::last_write)
      .def("lend", lend, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
  module.def("zeros_on_gpu", [](int device, std::size_t bytes) { return make_memory(device, bytes, nullptr); });
  module.def("copy_to_gpu", [](int device, const nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>& host) {
    return make_memory(device, host.nbytes(), host.data());
  });
  module.def("is_capturing",
             [](int device, std::uintptr_t stream) { return cuda::is_capturing(device, stream_at(stream)); });
  module.def("gpu_count",
             [] { return result_of([] { return cuda::find_device().device ? cuda::device_count() : 0; }); });
  module.def("why_gpu_compiles",
             [](int device) { return result_of([&] { return cuda::find_device(device).why_compiles; }); });
  module.def("release_gpu_memory", [] { call([](const std::stop_token& /*stop*/) { release_gpu_memory(); }); });
}

}  // namespace strew::python
