// The command's side of arrow_module.hpp.

#include <dlfcn.h>
#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <future>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <firn/io/output.hpp>
#include <firn/os/platform.hpp>
#include <firn/version.hpp>

#include "arrow_module.hpp"

namespace arrow_module {
namespace {

#if FIRN_LINUX_CALLS

std::string program_path() {
  std::string path(PATH_MAX, '\0');
  const auto size = ::readlink("/proc/self/exe", path.data(), path.size());
  path.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  return path;
}

#else

/// Some systems give only the word by which the program was started, which is then looked up as the shell did.
std::string program_name() {
  Dl_info loaded{};
  if (::dladdr(reinterpret_cast<const void*>(&program_name), &loaded) == 0) return "";
  const std::string_view name = loaded.dli_fname;
  const char* const search_path = std::getenv("PATH");
  if (name.find('/') != std::string_view::npos || search_path == nullptr) return std::string(name);
  for (std::string_view rest = search_path;; rest.remove_prefix(rest.find(':') + 1)) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    if (::access(path.c_str(), X_OK) == 0) return path;
    if (folder.size() == rest.size()) return "";
  }
}

std::string program_path() {
  std::array<char, PATH_MAX> path{};
  return ::realpath(program_name().c_str(), path.data()) != nullptr ? path.data() : "";
}

#endif

/// Relative to the executable, in the build tree as when installed.
std::string module_path() {
  const std::string program = program_path();
  return program.substr(0, program.rfind('/')) + '/' + FIRN_ARROW_MODULE;
}

[[noreturn]] void throw_missing(std::string_view what, std::string_view why) {
  // A usage fault, as skipping such a file under ON_ERROR would hide what is wrong.
  throw firn::error({.fault = firn::fault::usage,
                     .cause = fmt::format("{} needs Apache Arrow, which could not be loaded", what),
                     .reason = std::string(why),
                     .remedy = "install the packages libarrow and libparquet, and build firn again"});
}

/// Arrow's allocator takes the thread that loads it for the main one, and may crash in new threads once that has ended.
/// Any worker can be the first to need the module, so it is loaded by a thread that stays, and that takes no signal.
const entry_points* load_on_lasting_thread(std::string_view what) {
  std::promise<std::pair<const void*, std::string>> loading;
  auto outcome = loading.get_future();
  std::thread([done = std::move(loading)]() mutable {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    void* library = ::dlopen(module_path().c_str(), RTLD_LAZY | RTLD_LOCAL);
    const void* found = library != nullptr ? ::dlsym(library, "firn_arrow_module") : nullptr;
    done.set_value({found, found != nullptr ? "" : ::dlerror()});
    if (library == nullptr) return;
    for (;;) ::pause();
  }).detach();
  const auto [found, failure] = outcome.get();
  if (found == nullptr) throw_missing(what, failure);
  return static_cast<const entry_points*>(found);
}

/// The module is never unloaded, so what it makes may live to the end.
const entry_points& loaded_for(std::string_view what) {
  static const entry_points* const loaded = [&] {
    const entry_points* found = load_on_lasting_thread(what);
    if (found->version != firn::version)
      throw_missing(what, fmt::format("{} is for firn {}", module_path(), found->version));
    return found;
  }();
  return *loaded;
}

class lazy_s3 final : public firn::file_system {
 public:
  [[nodiscard]] std::string_view scheme() const override { return "s3"; }
  [[nodiscard]] std::vector<firn::input> list(std::string_view url) const override { return real().list(url); }
  [[nodiscard]] std::unique_ptr<firn::byte_sink> create(std::string_view url) const override {
    return real().create(url);
  }
  [[nodiscard]] std::vector<firn::input> list_prefix(std::string_view prefix) const override {
    return real().list_prefix(prefix);
  }
  [[nodiscard]] std::shared_ptr<const firn::file_system> at_endpoint(std::string_view endpoint) const override {
    return real().at_endpoint(endpoint);
  }
  [[nodiscard]] std::optional<firn::input> find(std::string_view url) const override { return real().find(url); }
  [[nodiscard]] bool create_if_absent(std::string_view url, std::string_view bytes) const override {
    return real().create_if_absent(url, bytes);
  }

 private:
  const firn::file_system& real() const {
    const std::scoped_lock lock(mutex_);
    if (!real_) real_ = loaded_for("S3").s3();
    return *real_;
  }

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const firn::file_system> real_;
};

class lazy_parquet final : public firn::file_format {
 public:
  [[nodiscard]] std::string_view name() const override { return parquet::name; }
  [[nodiscard]] std::unique_ptr<firn::batch_reader> open(const firn::opened_file& file, const firn::options& opts,
                                                         const firn::context& ctx,
                                                         std::span<const std::uint32_t> ids) const override {
    return loaded_for("Parquet").parquet()->open(file, opts, ctx, ids);
  }
  [[nodiscard]] std::unique_ptr<firn::any_sink> create(std::unique_ptr<firn::byte_sink> target,
                                                       const firn::options& opts) const override {
    return loaded_for("Parquet").parquet()->create(std::move(target), opts);
  }
};

}  // namespace

std::unique_ptr<firn::batch_reader> parquet::open(const firn::opened_file& file, const firn::options& opts,
                                                  const firn::context& ctx) {
  return loaded_for("Parquet").parquet()->open(file, opts, ctx, {});
}

std::unique_ptr<firn::batch_reader> orc::open(const firn::opened_file& file, const firn::options& opts,
                                              const firn::context& ctx) {
  return loaded_for("ORC").open_orc(file, opts, ctx);
}

std::shared_ptr<const firn::file_system> s3() { return std::make_shared<lazy_s3>(); }

std::shared_ptr<const firn::file_format> parquet_format() { return std::make_shared<lazy_parquet>(); }

std::unique_ptr<firn::any_sink> arrow_sink(const std::string& location, const firn::options& opts,
                                           const firn::context& ctx) {
  const bool indexed = location.ends_with(".arrow") || location.ends_with(".feather");
  return loaded_for("--to arrow").arrow_sink(firn::create_file(location, opts, ctx), opts, indexed);
}

std::unique_ptr<firn::any_sink> parquet_sink(const std::string& location, const firn::options& opts,
                                             const firn::context& ctx) {
  // COMPRESSION is for the pages, so only the name's ending can compress the whole file.
  return loaded_for("--to parquet").parquet()->create(firn::create_file(location, {}, ctx), opts);
}

}  // namespace arrow_module
