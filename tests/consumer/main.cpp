#include <iostream>
#include <strew/strew.hpp>

int main(int argc, char** argv) {
  try {
    const strew::Scene scene = strew::Scene::load(argc > 1 ? argv[1] : "scene.yaml");
    const strew::Result result = strew::solve(scene, {.seed = 7});
    std::cout << result.rows.size() << ' ' << result.summary.digest << '\n';
  } catch (const strew::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
