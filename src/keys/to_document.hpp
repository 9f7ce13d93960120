#pragma once

#include "src/document/value.hpp"
#include "src/include/strew/definitions.hpp"

namespace strew::keys {

/// The document that a scene file with the same keys would give, so that one set of readers checks both. In place of a
/// file and a line, each value has a name such as `<layers[0].spacing>`. Paths start from `folder`.
scene::Value to_document(const def::Scene& definition, const std::filesystem::path& folder);

}  // namespace strew::keys
