# LLVM's standard library, which macOS has.
channels: [conda-forge, nodefaults]
dependencies:
  - libcxx-devel=22
